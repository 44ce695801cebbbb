"""Rough English syntax, from word lists alone. In doubt, it says that a clause is not whole."""

from collections.abc import Sequence

from data_pipeline.coherence import words

_OPENS_A_CLAUSE = words.RELATIVES | {"that", "when", "while", "because", "if", "how", "why", "what"}
_MAY_OPEN_A_CLAUSE = words.SUBORDINATORS | {"and", "or", "but"}
_IN_A_VERB_GROUP = frozenset("been be being not n't also now already still never since".split())
_BEFORE_A_PARTICIPLE = words.DETERMINERS - {"that", "this"} | words.PREPOSITIONS | {"-", "having"}
_NO_END = frozenset(
    """and or but that it them him one more most shortly just soon even only long well such is are
    was were be been has have had came comes come happened occurred began started named looked
    second seconds minute minutes moments hour hours day days week weeks month months year years
    time times ended took place made set 's '""".split()
)


def introduces(token: str) -> bool:
    """Whether a sentence that starts with it has its subject only after a comma."""
    adverb = token.endswith("ly") or token in ("last", "earlier", "later", "now", "today")
    participle = token.endswith(("ing", "ed")) and len(token) > 5
    return adverb or participle or token in words.SUBORDINATORS or token in words.PREPOSITIONS


def is_whole(tokens: Sequence[str]) -> bool:
    """Whether a full stop could follow: each clause has its verb, and the last word ends one."""
    if tokens and introduces(tokens[0]):
        tokens = tokens[tokens.index(",") + 1 :] if "," in tokens else []
    if len(tokens) < 5 or not _can_end(tokens[-1]):
        return False
    owed = 1
    for i, token in enumerate(tokens):
        following = tokens[i + 1] if i + 1 < len(tokens) else "."
        if token in _OPENS_A_CLAUSE:
            owed = max(owed, 0) + 1
        elif _starts_a_verb(tokens, i):
            owed -= 1
        if token in words.SPEECH and following not in (",", "that", "to"):
            owed = max(owed, 1)
    return owed <= 0


def finishes(head: Sequence[str], tail: Sequence[str]) -> bool:
    """Whether `tail` may have the verb of `head`: "A man held in May | after a chase has died"."""
    verbs = [i for i in range(len(head) - 1) if _starts_a_verb(head, i)]
    doubtful = all(
        head[i] not in words.AUXILIARIES and head[i + 1] in words.PREPOSITIONS for i in verbs
    )
    subjects = 0
    for i, token in enumerate(tail):
        subjects += token in _OPENS_A_CLAUSE or token in _MAY_OPEN_A_CLAUSE or token in words.SPEECH
        if _starts_a_verb(tail, i):
            resumes = i > 1 and tail[i - 1] in (",", "--")
            if resumes or (token in words.AUXILIARIES and (doubtful or subjects < 1)):
                return True
            subjects = max(0, subjects - 1)
    return False


def _starts_a_verb(tokens: Sequence[str], i: int) -> bool:
    earlier = (each for each in reversed(tokens[:i]) if not each.endswith("ly"))
    before = next((each for each in earlier if each not in ("not", "n't", "also", "now")), "")
    continues = before in words.AUXILIARIES or before in _IN_A_VERB_GROUP
    return words.is_finite(tokens[i]) and not (continues or before in _BEFORE_A_PARTICIPLE)


def _can_end(token: str) -> bool:
    closed = (_NO_END, words.PREPOSITIONS, words.DETERMINERS, words.SPEECH, words.AUXILIARIES)
    return (token[0].isalnum() or token in '")%') and not any(token in each for each in closed)

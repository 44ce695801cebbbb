"""The classes of English words that the rules of coherence and compression rest on."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PERSONAL = _words("he she his her him")
PRONOUNS = PERSONAL | _words("they their them it its this that these those i we you my our your")
CONNECTIVES = _words("but and yet so however meanwhile also still nevertheless indeed moreover")
SPEECH = _words(
    """say says said tell tells told add adds added according claim claims claimed allege alleges
    alleged report reports reported reportedly allegedly believe believes believed insist insists
    insisted argue argues argued wrote writes heard announced explained explains warned warns
    suggest suggests suggested reveal reveals revealed admitted admits testified tweeted"""
)
# These change what the rest of a sentence claims.
QUALIFIERS = _words(
    """not n't no never none nor neither without if unless until except only but though although
    however whether than false falsely wrongly mistakenly denies denied deny"""
)
AUXILIARIES = _words(
    "is are was were has have had will would can could may might must should did does do wo ca"
)
_IRREGULAR = _words(
    """ate became began beat bit blew bought broke brought built came caught chose cut drank drew
    drove fell felt fled flew fought found gave got grew heard held hid hit hung kept knew lay led
    left lost made meant met paid put quit ran rode rose said sang sank sat saw sent set shook shot
    slept sold spent spoke stole stood struck swam swept taught threw told took tore thought went
    woke won wore wrote"""
)
_PRESENT = _words(
    """admits aims appears believes boasts claims comes continues contains describes expects faces
    features feels gives goes hopes includes insists lives looks makes means needs offers owns plans
    plays remains reveals runs says seems shows sits stands suffers suggests takes tells thinks uses
    wants warns works say believe hope remain want"""
)
SUBORDINATORS = _words("after when while as before because since once although though if whereas")
PREPOSITIONS = _words(
    """in on at during following despite with without for from by under through over to of among
    amid around between across within like unlike"""
)
RELATIVES = _words("who which whose whom where")
DETERMINERS = _words("a an the his her their its this that these those some any")
DAYS = _words("monday tuesday wednesday thursday friday saturday sunday")
MONTHS = _words(
    "january february march april may june july august september october november december"
)


def is_finite(token: str) -> bool:
    """Whether it may be a verb with a tense. A past participle looks the same."""
    regular = token.endswith("ed") and len(token) > 3 and token not in ("hundred", "united", "aged")
    return regular or token in AUXILIARIES or token in _IRREGULAR or token in _PRESENT

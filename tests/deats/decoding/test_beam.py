import numpy as np
import pytest
import tensorflow as tf

from data_pipeline.vocabulary import PAD, START, STOP, UNK
from deats.decoding.beam import beam_search, top_candidates
from deats.decoding.constraints import Constraints
from deats.decoding.options import DecodingOptions
from deats.decoding.search import Search

A, B, C, D = 4, 5, 6, 7
# The likelier first word leads nowhere good: the best path is B, D, STOP.
TRAP = {
    START: {A: 0.6, B: 0.4},
    A: {C: 0.35, D: 0.3, A: 0.25, STOP: 0.1},
    B: {D: 0.9, C: 0.1},
    C: {STOP: 0.4, C: 0.3, A: 0.3},
    D: {STOP: 0.9, A: 0.1},
}
ENDLESS = {START: {A: 1}, A: {B: 0.9, C: 0.1}, B: {A: 0.9, C: 0.1}, C: {D: 1}, D: {C: 1}}


def search(chains, size, minimum, maximum, block=0, batches=None, **ranking):
    table = np.zeros((len(chains), 8, 8), np.float32)
    for matrix, chain in zip(table, chains, strict=True):
        for word, followers in chain.items():
            matrix[word, list(followers)] = list(followers.values())

    def decoder_for(rows):
        def next_token(step, tokens, state):
            last = tf.gather(tokens, step, axis=2)
            probabilities = tf.gather(tf.gather(table, rows), last, batch_dims=1)
            if block:
                probabilities = Constraints(None, step, tokens).forbid_repeats(probabilities, block)
            return top_candidates(probabilities, size), state

        batches.append(len(rows))
        return next_token

    batches = [] if batches is None else batches
    lengths = tf.constant(minimum), tf.constant(maximum)
    tokens, scores = map(np.concatenate, beam_search(decoder_for, (), size, *lengths, **ranking))
    return [np.trim_zeros(row).tolist() for row in tokens], scores


def test_the_search_finds_the_best_path_where_greedy_decoding_does_not():
    paths, scores = search([TRAP], 3, [0], [10])
    assert paths == [[B, D, STOP]]
    assert scores[0] == pytest.approx(np.log(0.4 * 0.9 * 0.9) / 3)
    assert search([TRAP], 1, [0], [10])[0] == [[A, C, STOP]]


def test_a_summary_keeps_within_its_lengths():
    (path,), _ = search([TRAP], 3, [4], [5])
    assert path[-1] == STOP and len(path) - 1 in (4, 5)
    assert search([TRAP], 3, [2], [2])[0] == [[B, D, STOP]]


def test_when_no_hypothesis_ends_the_best_unfinished_one_is_returned():
    assert search([ENDLESS], 2, [0], [6])[0] == [[A, B, A, B, A, B]]


@pytest.mark.parametrize(
    ("size", "path"), [(1, [A, B, C, D]), (2, [A, B, A, C, D, C]), (3, [A, B, A, B, C, D])]
)
def test_a_repeated_ngram_can_be_forbidden(size, path):
    assert search([ENDLESS], 1, [0], [6], block=size)[0] == [path]


def test_the_best_few_come_in_order_and_the_length_penalty_changes_it():
    chain = {START: {A: 0.55, B: 0.45}, A: {STOP: 0.9, D: 0.1}, B: {C: 1}, C: {STOP: 1}, D: {D: 1}}
    assert search([chain], 2, [0], [9], n_best=2)[0] == [[B, C, STOP], [A, STOP]]
    paths, scores = search([chain], 2, [0], [9], n_best=2, length_penalty=0)
    assert paths == [[A, STOP], [B, C, STOP]]
    assert scores == pytest.approx(np.log([0.55 * 0.9, 0.45]))


def test_batch_mates_change_nothing():
    together, _ = search([ENDLESS, TRAP, ENDLESS], 3, [0, 0, 0], [9, 10, 2])
    assert together == [
        search([c], 3, [0], [n])[0][0] for c, n in [(ENDLESS, 9), (TRAP, 10), (ENDLESS, 2)]
    ]


def test_the_last_articles_of_a_large_batch_go_on_alone_to_the_same_summaries():
    chains, batches = [TRAP] * 32, []
    chains[5] = chains[20] = ENDLESS
    paths, _ = search(chains, 3, [0] * 32, [9] * 32, batches=batches)
    assert batches == [32, 8]
    assert paths[5] == paths[20] == search([ENDLESS], 3, [0], [9])[0][0]
    assert paths.count([B, D, STOP]) == 30


@pytest.mark.parametrize("width", [7, 250, 1003])
def test_the_candidates_are_the_likeliest_words(width):
    probabilities = np.random.default_rng(0).random((2, 3, width), np.float32)
    probabilities[0, 0, -4:] += 1  # all in one block, the last
    for ours, plain in zip(
        top_candidates(probabilities, 3), tf.math.top_k(probabilities, 4), strict=True
    ):
        np.testing.assert_array_equal(ours, plain)


@pytest.mark.parametrize("worth", [np.inf, 0], ids=["as a graph", "compiled"])
def test_the_winners_score_is_what_teacher_forcing_gives_it(small_model, batch, worth, monkeypatch):
    """It holds only if each hypothesis kept its own state, C^d, h^s_m and coverage."""
    model = small_model(stage_length=2)
    model.pointer_generator.b_v.assign(np.where(np.arange(11) == STOP, -30, 0))
    decoding = DecodingOptions(decoding="paper", stage_length=2, min_length=0, max_length=9)
    monkeypatch.setattr("deats.decoding.search._WORTH_COMPILING", worth)
    tokens, scores = (each[:, 0] for each in Search(model)(batch.source.numpy(), decoding))
    real = tokens.numpy() != PAD
    forced = model((batch.source, tokens)).log_probability.numpy()
    assert real.sum(1).tolist() == [9, 9]
    np.testing.assert_allclose(scores, forced.mean(1, where=real), atol=1e-5)


def test_a_reader_is_never_shown_unk_though_it_is_the_likeliest_word(small_model):
    model = small_model(min_length=0, max_length=5)
    model.pointer_generator.b_v.assign(np.where(np.arange(11) == UNK, 30, 0))
    model.pointer_generator.b_g.assign(5)
    text = "A b Zorp c. D e f."
    assert "[UNK]" in model.summarize(text, decoding="paper")[0].text
    assert "UNK" not in model.summarize(text)[0].text != ""

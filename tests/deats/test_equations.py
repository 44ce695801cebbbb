"""Holds the model to a transcription of the paper: one article and one word at a time."""

import numpy as np
import pytest
import tensorflow as tf

from data_pipeline import UserError
from data_pipeline.vocabulary import START, UNK
from deats.decoding.search import Search

V = 11


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def softmax(x):
    return np.exp(x) / np.exp(x).sum()


def cat(*vectors):
    return np.concatenate(vectors)


def array(weight):
    return weight.numpy().astype(np.float64).T


def gru_of(cell):
    """Eq. 1. `extra` is the h^s_m of Eq. 9."""
    by_input, bias = np.split(array(cell.kernel), 3), np.split(array(cell.bias), 3)
    by_state = [*np.split(array(cell.by_gates), 2), array(cell.by_candidate)]
    w_u, w_r, w_h = (np.hstack(pair) for pair in zip(by_input, by_state, strict=True))

    def gru(x, h, extra=()):
        x = cat(x, extra)
        x = np.pad(x, (0, w_u.shape[1] - len(h) - len(x)))
        u = sigmoid(w_u @ cat(x, h) + bias[0])
        r = sigmoid(w_r @ cat(x, h) + bias[1])
        return (1 - u) * h + u * np.tanh(w_h @ cat(x, r * h) + bias[2])

    return gru


def squashed(dense, x):
    return np.tanh(array(dense.kernel) @ x + array(dense.bias))


def importance(layer, h, c_p, c_d):
    """Eq. 4."""
    w_s, w_r = array(layer.w_s).T, array(layer.w_r).T
    hidden = np.tanh(array(layer.w_1) @ cat(h, c_p, c_d) + array(layer.b_1))
    return sigmoid(
        array(layer.w_2) @ hidden
        + h @ w_s @ c_p
        + h @ w_s @ c_d
        - c_p @ w_r @ c_d
        + array(layer.b_2)
    )


def paper(model, source, target):
    """The loss, and each step's P_w and attention, and each stage's α."""
    on, table = model.settings, array(model.embedding.embeddings).T
    primary, attention, output = model.primary_encoder, model.attention, model.pointer_generator
    zero = np.zeros(on.hidden_size)
    x = [table[word if word < V else UNK] for word in source]

    right, left = [zero], [zero]
    for t in range(len(x)):  # Eq. 2
        right.append(gru_of(primary.forward)(x[t], right[-1]))
        left.append(gru_of(primary.backward)(x[-1 - t], left[-1]))
    h_p = np.hstack([right[1:], left[:0:-1]])
    c_p = squashed(primary.content, h_p.mean(0))  # Eq. 3
    h_d = [squashed(primary.bridge, cat(right[-1], left[-1]))]

    c_d, losses, distributions, attentions, alphas = zero, [], [], [], []
    for i, (before, word) in enumerate(zip([START, *target], target, strict=False)):
        y, h_s = table[before if before < V else UNK], ()
        if on.secondary_encoder and i % on.stage_length == 0:
            if i and on.decoded_content:
                c_d = squashed(model.decoder.summarizer, np.mean(h_d[1:], 0))  # Eq. 8
            if on.importance == "learned":
                alphas.append([importance(model.importance_weights, h, c_p, c_d) for h in h_p])
            elif on.importance == "constant":
                alphas.append([on.initial_importance] * len(source))
            else:
                alphas.append([each in target[i : i + on.stage_length] for each in source])
            h_s, gru_s = zero, gru_of(model.secondary_encoder.cell.gru)
            for x_t, alpha in zip(x, alphas[-1], strict=True):
                h_s = (1 - alpha) * h_s + alpha * gru_s(x_t, h_s)  # Eq. 5
        if len(h_s) and on.secondary_into == "state":  # Eq. 9
            h_d.append(gru_of(model.decoder.cell)(y, array(model.decoder.w_m) @ cat(h_d[-1], h_s)))
        else:
            h_d.append(gru_of(model.decoder.cell)(y, h_d[-1], h_s))

        query = array(attention.w_a) @ h_d[-1 if on.attention_query == "current" else -2]
        c_v = sum(attentions, np.zeros(len(x))) * on.coverage  # Eq. 14
        e = [
            array(attention.v_a)
            @ np.tanh(query + array(attention.u_a) @ h + array(attention.w_c) * c)
            for h, c in zip(h_p, c_v, strict=True)
        ]
        a = softmax(np.array(e))  # Eq. 7, 15
        context = a @ h_p  # Eq. 6

        features = cat(h_d[-1], context)
        features = array(output.w_b) @ features if on.bottleneck_size else features
        w_v = table if on.tied_embeddings else array(output.w_v).T
        p_v = softmax(w_v @ features + array(output.b_v))  # Eq. 10
        p_p = 1
        if on.pointer:  # Eq. 11
            p_p = sigmoid(array(output.w_g) @ cat(context, h_d[-1], y, c_d) + array(output.b_g))
        p_w = p_p * cat(p_v, [0, 0])  # Eq. 12
        for j, copied in enumerate(source):
            p_w[copied] += (1 - p_p) * a[j]

        likelihood = p_w[word if on.pointer or word < V else UNK]
        losses.append(-np.log(likelihood) + on.coverage_weight * np.minimum(a, c_v).sum())  # Eq. 16
        distributions.append(p_w)
        attentions.append(a)
    return np.mean(losses), np.array(distributions), np.array(attentions), np.array(alphas)


def step_by_step(model, batch):
    search, article = Search(model), model.read(batch.source)
    state, last, distributions = search.start(article, 1), tf.fill([2, 1], START), []
    for i in range(batch.target.shape[1]):
        if i and i % model.settings.stage_length == 0:
            state = search.open_stage(article, state, tf.constant(i))
        word, state = search.step(article, state, last)
        distributions.append(word.prediction.distribution(word.attention, batch.source))
        last = batch.target[:, i : i + 1]
    return np.concatenate(distributions, axis=1)


VARIANTS = {
    "DEATS": {"coverage_weight": 0.6},
    "without RAM": {"decoded_content": False, "coverage": False},
    "without DEM": {"secondary_encoder": False},
    "without PM": {"pointer": False},
    "without PM and RAM": {"pointer": False, "decoded_content": False, "coverage": False},
    "without DEM and RAM": {"secondary_encoder": False, "coverage": False},
    "without all": {"pointer": False, "secondary_encoder": False, "coverage": False},
    "without coverage, older query": {"coverage": False, "attention_query": "previous"},
    "h^s_m in the state": {"secondary_into": "state", "attention_query": "previous"},
    "constant α": {"importance": "constant", "initial_importance": 0.3},
    "tied, one stage": {"bottleneck_size": 3, "tied_embeddings": True, "stage_length": 100},
}


@pytest.mark.parametrize("changes", VARIANTS.values(), ids=VARIANTS)
def test_teacher_forcing_and_decoding_both_give_the_papers_numbers(small_model, batch, changes):
    model = small_model(**changes)
    if hasattr(model.decoder, "w_m"):  # which starts by ignoring h^s_m
        model.decoder.w_m.assign(np.random.default_rng(0).normal(size=(10, 5)))
    losses, output = model.losses_of(batch, 0.0)["loss"], model(batch)
    decoded = step_by_step(model, batch)
    np.testing.assert_allclose(decoded.sum(2), 1, atol=1e-5)
    for row in range(2):
        source, target = (np.trim_zeros(ids[row].numpy()) for ids in batch)
        loss, p_w, attention, alphas = paper(model, source, target)
        steps, length = attention.shape
        assert losses[row].numpy() == pytest.approx(loss, abs=1e-5)
        np.testing.assert_allclose(decoded[row, :steps, : V + 2], p_w, atol=1e-5)
        np.testing.assert_allclose(output.attention[row, :steps, :length], attention, atol=1e-5)
        if len(alphas):
            np.testing.assert_allclose(
                output.importance[row, : len(alphas), :length], alphas, atol=1e-5
            )


def test_with_its_extra_rows_and_w_d_zero_it_is_the_model_without_dual_encoding(small_model, batch):
    dual, single = small_model(), small_model(secondary_encoder=False)
    assert not np.allclose(dual(batch).log_probability, single(batch).log_probability, atol=1e-3)
    kernel, w_g = dual.decoder.cell.kernel, dual.pointer_generator.w_g
    kernel.assign(np.vstack([kernel[:3], np.zeros((5, 15))]))
    w_g.assign(np.hstack([w_g[:-5], np.zeros(5)]))
    np.testing.assert_allclose(
        dual(batch).log_probability, single(batch).log_probability, atol=1e-5
    )


def test_with_h_s_m_in_the_state_it_starts_as_the_model_without_dual_encoding(small_model, batch):
    dual, single = small_model(secondary_into="state"), small_model(secondary_encoder=False)
    w_g = dual.pointer_generator.w_g
    w_g.assign(np.hstack([w_g[:-5], np.zeros(5)]))
    np.testing.assert_allclose(
        dual(batch).log_probability, single(batch).log_probability, atol=1e-5
    )


def test_oracle_alpha_is_open_on_the_next_words_and_cannot_summarize(small_model, batch):
    model = small_model(importance="oracle", rouge_size=0)
    assert model(batch).importance[1, :2, :4].numpy().tolist() == [[1, 1, 0, 1], [0, 0, 0, 0]]
    loss, *_ = paper(model, *(ids[0].numpy() for ids in batch))
    assert model.losses_of(batch, 0.0)["loss"][0].numpy() == pytest.approx(loss, abs=1e-5)
    with pytest.raises(UserError, match="oracle"):
        model.summarize("a b c d e f . " * 20)

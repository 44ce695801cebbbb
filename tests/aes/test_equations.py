"""The models against the paper's equations, written out in NumPy for one document at a time."""

import numpy as np
import pytest
import tensorflow as tf

from data_pipeline.batches import SentenceBatch, pad, pad_documents

MODELS = ["UniAES", "BiAES", "NNSE"]
DOCUMENTS = [
    [[4, 5, 6, 7], [8], [9, 4, 4, 10, 1, 11], [5, 6]],
    [[7, 7, 11]],
    [[6, 5], [4, 9, 8], [10], [11, 4], [8, 8, 8, 8, 8], [5], [1, 7, 6]],
]
LABELS = [[1, 0, 0, 1], [1], [0, 1, 0, 0, 0, 1, 0]]
BATCH = SentenceBatch(pad_documents([pad(document) for document in DOCUMENTS]), pad(LABELS))


def value(variable):
    return variable.numpy().astype(np.float64)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def softmax(x):
    return np.exp(x) / np.exp(x).sum()


def sentence_vector(layer, ids):
    """Kim (2014), Eq. 1 to 3: c_i = f(w · x_{i:i+h-1} + b), and the largest c_i of each filter."""
    x = [value(layer.embeddings)[word] for word in ids] + [np.zeros(layer.embedding_size)] * 9
    filters = [(h, w) for h, kernel in enumerate(layer.kernels, 1) for w in value(kernel).T]
    return np.array(
        [
            max(np.tanh(w @ np.concatenate(x[i : i + h]) + b) for i in range(len(ids)))
            for (h, w), b in zip(filters, value(layer.bias), strict=True)
        ]
    )


def lstm(cell, x, h, c):
    i, f, g, o = np.split(x @ value(cell.kernel) + h @ value(cell.recurrent) + value(cell.bias), 4)
    c = sigmoid(f) * c + sigmoid(i) * np.tanh(g)
    return sigmoid(o) * np.tanh(c), c


def rnn(cell, inputs, h=None):
    c = np.zeros(cell.units)
    h, states = c if h is None else h, []
    for x in inputs:
        h, c = lstm(cell, x, h, c)
        states.append(h)
    return np.array(states)


def encoder_layer(cells, inputs):
    forward = rnn(cells[0], inputs)  # Eq. 2, 7
    if len(cells) == 1:
        return forward
    return np.hstack([forward, rnn(cells[1], inputs[::-1])[::-1]])  # Eq. 8, 9


def probability(extractor, h2, h_bar):
    U1, U2, V = (value(each).T for each in (extractor.u_1, extractor.u_2, extractor.v))
    return softmax(V @ np.tanh(U1 @ h2 + U2 @ h_bar))  # Eq. 10, 11


def aes_by_the_paper(model, document):
    encoder, size = model.document_encoder, model.settings.hidden_size
    s = np.array([sentence_vector(model.sentence_encoder, ids) for ids in document])
    H = encoder_layer(encoder.first, s)  # Eq. 3
    W, v = value(encoder.attention.w).T, value(encoder.attention.v)
    a = np.array([softmax(v[t] @ np.tanh(W @ H.T)) for t in range(len(s))])  # Eq. 5, 6
    h_tilde = [sum(a[t, i] * H[i] for i in range(len(s))) for t in range(len(s))]  # Eq. 4
    h2 = encoder_layer(encoder.second, np.hstack([s, h_tilde]))
    last = h2[-1]
    if encoder.bidirectional:
        last = np.concatenate([h2[-1, :size], h2[0, size:]]) @ value(encoder.bridge)
    h_bar = rnn(model.extractor.cell, s, last)  # Eq. 12
    return np.array(
        [probability(model.extractor, *pair) for pair in zip(h2, h_bar, strict=True)]
    ), a


def nn_se_by_the_paper(model, document, labels=None, gold_share=0):
    """Cheng and Lapata (2016), Eq. 6 and 7: h̄_t = LSTM(p_{t-1} s_{t-1}, h̄_{t-1})."""
    s = [sentence_vector(model.sentence_encoder, ids) for ids in document]
    h = rnn(model.document_encoder.cell, s)
    h_bar, c, fed, p = h[-1], 0 * h[-1], 0 * s[0], []
    for t in range(len(s)):
        h_bar, c = lstm(model.extractor.cell, fed, h_bar, c)
        p.append(probability(model.extractor, h[t], h_bar))
        fed = (gold_share * (labels[t] if labels else 0) + (1 - gold_share) * p[t][1]) * s[t]
    return np.array(p), np.zeros((len(s), len(s)))


def by_the_paper(model, document):
    transcription = nn_se_by_the_paper if type(model).__name__ == "NNSE" else aes_by_the_paper
    return transcription(model, document)


def loss(p, labels):
    return -np.mean([np.log(p[t, label]) for t, label in enumerate(labels)])  # Eq. 13


@pytest.mark.parametrize("name", MODELS)
def test_probabilities_attention_and_loss_are_the_papers(small, name):
    model = small(name)
    output, losses = model(BATCH.words), model.losses_of(BATCH, 1.0)["loss"]
    for row, (document, labels) in enumerate(zip(DOCUMENTS, LABELS, strict=True)):
        (p, a), n = by_the_paper(model, document), len(document)
        np.testing.assert_allclose(np.exp(output.log_probability[row, :n]), p, atol=1e-5, rtol=0)
        np.testing.assert_allclose(output.attention[row, :n, :n], a, atol=1e-5, rtol=0)
        assert not np.any(output.attention[row, :n, n:])
        assert losses[row].numpy() == pytest.approx(loss(p, labels), abs=1e-5)


@pytest.mark.parametrize(("progress", "gold_share"), [(0.0, 1), (0.05, 0.75), (0.2, 0)])
def test_nn_se_moves_from_the_labels_to_its_own_probabilities(small, progress, gold_share):
    model = small("NNSE")
    p, _ = nn_se_by_the_paper(model, DOCUMENTS[2], LABELS[2], gold_share)
    found = model.losses_of(BATCH, progress)["loss"][2].numpy()
    assert found == pytest.approx(loss(p, LABELS[2]), abs=1e-5)


@pytest.mark.parametrize("name", MODELS)
def test_padding_and_batch_mates_change_no_probability(small, name):
    model = small(name)
    alone = model(pad(DOCUMENTS[0])[None]).log_probability[0]
    padded = np.pad(BATCH.words[::-1], [[0, 1], [0, 1], [0, 3]])
    among = model(padded).log_probability
    np.testing.assert_allclose(among[2, :4], alone, atol=1e-6)
    assert np.isfinite(among).all()


@pytest.mark.parametrize("name", MODELS)
def test_the_gradient_is_the_slope_of_the_papers_loss(small, name):
    model, random = small(name), np.random.default_rng(0)
    with tf.GradientTape() as tape:
        total = model.losses_of(BATCH, 1.0)["loss"][0]
    gradients = tape.gradient(total, model.trainable_variables)
    for weight, gradient in zip(model.trainable_variables, gradients, strict=True):
        start, direction, ends = weight.numpy(), random.normal(size=weight.shape), []
        for step in (1e-3, -1e-3):
            weight.assign(start + step * direction)
            ends.append(loss(by_the_paper(model, DOCUMENTS[0])[0], LABELS[0]))
        weight.assign(start)
        slope = np.sum(tf.convert_to_tensor(gradient) * direction)
        assert slope == pytest.approx((ends[0] - ends[1]) / 2e-3, rel=1e-2, abs=2e-5), weight.path


@pytest.mark.slow
@pytest.mark.parametrize("name", MODELS)
def test_xla_gives_the_same_loss_and_gradient_from_a_rounded_up_batch(small, name):
    model = small(name)

    def differentiate(batch):
        with tf.GradientTape() as tape:
            losses = model.losses_of(batch, tf.constant(0.1))["loss"]
        gradients = tape.gradient(losses, model.trainable_variables)
        return losses, *map(tf.convert_to_tensor, gradients)

    room = [[0, 0], [0, 1], [0, 3]]
    rounded = SentenceBatch(tf.pad(BATCH.words, room), tf.pad(BATCH.labels, room[:2]))
    spec = SentenceBatch(*(tf.TensorSpec([None] * rank, tf.int32) for rank in (3, 2)))
    compiled = tf.function(differentiate, [spec], autograph=False, jit_compile=True)
    for found, wanted in zip(compiled(rounded), differentiate(BATCH), strict=True):
        np.testing.assert_allclose(found, wanted, atol=1e-5)


@pytest.mark.slow
def test_dropout_changes_with_each_step_under_xla(small):
    model = small("NNSE")
    compiled = tf.function(lambda: model.losses_of(BATCH, 0.1, training=True), jit_compile=True)
    first, second = compiled()["loss"], compiled()["loss"]
    assert np.isfinite(first).all() and not np.allclose(first, second)

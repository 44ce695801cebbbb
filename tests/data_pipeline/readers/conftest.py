import pytest

from data_pipeline.errors import UserError
from data_pipeline.readers import ReadOptions, read_corpus, read_documents
from data_pipeline.structure import find_prose


@pytest.fixture
def write(tmp_path):
    """Writes text or bytes below `tmp_path`, exactly as given."""

    def call(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return call


@pytest.fixture
def corpus():
    return lambda path, **options: list(read_corpus(str(path), ReadOptions(**options)))


@pytest.fixture
def refusal(corpus):
    """The one line with which a corpus is refused."""

    def call(path, **options):
        with pytest.raises(UserError) as error:
            corpus(path, **options)
        assert "\n" not in str(error.value)
        return str(error.value)

    return call


@pytest.fixture
def articles():
    """What `summarize` would read: the articles by id, and the errors."""

    def call(*paths):
        errors = []
        documents = read_documents([str(path) for path in paths], ReadOptions(), errors.append)
        return {document.id: document.article for document in documents}, list(map(str, errors))

    return call


@pytest.fixture
def prose(write, articles):
    """The sentences of a file's prose, each after its speaker and lead-in."""

    def call(name, content):
        found, errors = articles(write(name, content))
        assert not errors
        text = find_prose(found[name])
        shown = (f"{place.lead_in} {text.quoted(i)}" for i, place in enumerate(text.places))
        return [" ".join(sentence.split()) for sentence in shown]

    return call

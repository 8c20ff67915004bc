import faiss
import pytest

from intentry.data.labels import spoken
from intentry.detection.bundle import Bundle
from intentry.detection.encoder import Encoder
from intentry.errors import InputError
from intentry.naming.generator import Generator, Proposal
from intentry.naming.namer import Namer
from intentry.naming.ranking import MAX_WORDS, Sample, rank
from intentry.naming.style import identity, words_in

PASSWORD = ["I forgot my password", "how do I reset my password", "need a new password"]
PARCEL = ["where is my parcel", "my parcel has not arrived", "can you track my parcel"]
ARABIC = ["أين طلبي", "متى يصل طلبي", "طلبي لم يصل بعد"]
STOP_WORDS = ["the and of", "is it the", "to be or not to be"]


def test_a_name_says_what_the_messages_share(namer):
    name = namer.name(PASSWORD)
    assert "password" in name.name
    assert not name.weak
    assert name.alternatives
    assert all(len(n.split("_")) <= MAX_WORDS for n in [name.name, *name.alternatives])


def test_stop_word_and_arabic_clusters_get_unique_weak_names(namer):
    clusters = [STOP_WORDS, ARABIC, ["???", "!!"]] * 4
    names = namer.name_clusters([*clusters, PASSWORD])
    assert len({identity(name.name) for name in names} - {""}) == len(names)
    assert [name.weak for name in names] == [True] * len(clusters) + [False]
    assert "طلبي" in names[1].name
    assert set(names[0].name.split("_")) <= set(words_in(" ".join(STOP_WORDS)))


def test_a_mixed_bag_is_weak(namer):
    texts = [
        "I forgot my password",
        "do you sell tents",
        "what time is breakfast",
        "my dog is limping",
        "the invoice is wrong",
        "recommend a good novel",
        "when is the next train",
        "how do I prune roses",
    ]
    assert namer.name(texts).weak


def test_a_name_that_is_in_use_is_not_given_again_in_any_style(namer, flan_t5_small, encoder):
    first = namer.name(PASSWORD)
    intent, taken = spoken(first.name).title().replace(" ", ""), first.alternatives[0]
    other = Namer(flan_t5_small, encoder, [intent, "TrackOrder"])
    (second,) = other.name_clusters([PASSWORD], taken=[taken])
    offered = {identity(name) for name in [second.name, *second.alternatives]}
    assert not offered & {identity(intent), identity(taken)}
    assert second.name[0].isupper() and "_" not in second.name


@pytest.mark.parametrize("with_flan_t5", [True, False])
def test_names_carry_no_personal_data(namer, encoder, with_flan_t5):
    texts = [
        "my name is Priya Raman, priya@example.com",
        "I'm Priya Raman, call me on 020 7946 0958",
        "this is Priya Raman about order 884213",
    ]
    name = (namer if with_flan_t5 else Namer(None, encoder)).name(texts)
    offered = " ".join([name.name, *name.alternatives])
    assert not any(secret in offered for secret in ["priya", "raman", "example", "7946", "884213"])


def test_ranking_prefers_the_name_that_sets_a_cluster_apart(encoder):
    sample = Sample.of(["my parcel arrived broken", "the parcel was damaged"], encoder)
    proposals = [Proposal(text, -1.0) for text in ["weather", "parcel", "damaged parcel", "?"]]
    ranked = rank(proposals, sample, Sample.of(PARCEL, encoder).centre[None], encoder)
    assert [(" ".join(w.words), w.weak) for w in ranked] == [
        ("damaged parcel", False),
        ("parcel", True),
        ("weather", True),
    ]


def test_thousands_of_long_messages_are_sampled(namer):
    texts = [f"I forgot my password {'again ' * (number % 900)}" for number in range(5000)]
    assert "password" in namer.name(texts).name


@pytest.mark.parametrize("texts", [[], ["", "  "]])
def test_a_cluster_without_text_is_refused(namer, texts):
    with pytest.raises(InputError, match="at least one message"):
        namer.name(texts)


def test_a_bundle_without_flan_t5_gives_weak_keywords(small_bundle_path):
    bundle = Bundle.open(small_bundle_path)
    name = Namer.from_bundle(bundle, Encoder.from_bundle(bundle)).name(PASSWORD)
    assert name.weak
    assert "password" in name.name


def test_loading_leaves_faiss_its_threads(flan_t5_small):
    before = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(3)
    Generator(flan_t5_small, threads=1)
    after = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(before)
    assert after == 3

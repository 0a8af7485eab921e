"""The converted models against what the original weights give in PyTorch (reference.json)."""

import json
from pathlib import Path

import numpy as np
import pytest

from citewell.models import Models, token_counter

REFERENCE = json.loads((Path(__file__).parent / "reference.json").read_text(encoding="utf-8"))


def cosine(a, b):
    a, b = np.asarray(a, float), np.asarray(b, float)
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


@pytest.mark.parametrize("name", REFERENCE["encoders"])
def test_an_encoder_gives_the_vectors_of_the_original(name):
    vectors = Models(encoder=name).encoder.embed_queries(REFERENCE["texts"])
    for ours, theirs in zip(vectors, REFERENCE["encoders"][name], strict=True):
        assert cosine(ours, theirs) > 0.99


def test_the_reranker_gives_the_scores_of_the_original():
    case = REFERENCE["reranker"]
    assert Models().reranker.score(case["query"], case["texts"]) == pytest.approx(case["logits"], abs=0.3)


def test_the_selector_tells_an_answer_from_a_sentence_on_the_same_topic():
    sentences = ["The bridge was opened in 1932.", "The bridge is painted grey every ten years."]
    answers, does_not = Models().selector.score("When was the bridge opened?", sentences)
    assert answers > 2 and does_not < -2


@pytest.mark.parametrize("case", REFERENCE["reader"], ids=["span", "yes-no"])
def test_the_reader_gives_the_reply_and_odds_of_the_original(case):
    [reading] = Models().reader.read([case["prompt"]], watch=["yes", "no"])
    assert reading.text == case["text"]
    # Rounding to int8 moves these by up to 0.7, in a direction that depends on the processor.
    assert reading.first == pytest.approx(case["first"], abs=1.2)


def test_a_forbidden_word_is_not_said_but_its_odds_are_known():
    prompt = 'Leave is 25 days.\n\nWho is the CEO? (If the question is unanswerable, say "unanswerable")'
    [reading] = Models().reader.read([prompt], forbid=["unanswerable"])
    assert "unanswerable" not in reading.text.lower()
    assert reading.first["unanswerable"] > -0.5


def test_a_vector_does_not_depend_on_the_rest_of_its_batch():
    encoder = Models().encoder
    [alone] = encoder.embed_passages(["Visitors wear a badge."])
    together = encoder.embed_passages(["A much longer text. " * 30, "Visitors wear a badge."])
    assert (alone == together[1]).all()


def test_any_text_can_be_embedded_and_reranked():
    models, odd = Models(), ["", "\ud83d", "word " * 5000, "[SEP] [CLS]"]
    assert models.encoder.embed_queries(odd).shape == (4, 384)
    assert np.isfinite(models.reranker.score("word " * 5000, odd)).all()


def test_a_model_mark_in_a_text_counts_as_plain_characters():
    assert token_counter(Models().encoder.tokenizer_file)("[SEP]") == 3

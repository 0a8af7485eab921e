"""A library whose encoder hashes words, for tests and checks in which the model is not the point."""

import math
import zlib

import numpy as np
from internals import view_of

from citewell.library import Library
from citewell.models import Models
from citewell.models.protocols import quantize
from citewell.progress import silent
from citewell.sync import Workers, jobs
from citewell.text import terms


class HashingEncoder:
    max_tokens = 120
    tokenizer_file = None

    def __init__(self, name="hashing", fingerprint="1", dimensions=64, before_batch=lambda texts: None):
        self.name, self.fingerprint, self.dimensions = name, fingerprint, dimensions
        self.before_batch = before_batch
        self.embedded = []

    def embed_passages(self, texts):
        self.before_batch(texts)
        self.embedded += texts
        return [self.embed_queries([text, text[: len(text) // 2]]) for text in texts]

    def embed_queries(self, texts):
        rows = np.full((len(texts), self.dimensions), 0.01, np.float32)
        for row, text in zip(rows, texts, strict=True):
            for word in text.lower().split():
                row[zlib.crc32(word.strip(".,").encode(errors="replace")) % self.dimensions] += 1
        return quantize(rows)


class InProcess(Workers):
    """An executor that saves starting a worker, and notes what it was asked to read."""

    def __init__(self, before_file=None):
        self.read, self.before_file = [], before_file

    def run(self, queue):
        for job in queue:
            self.read.append(job.source)
            if self.before_file:
                yield None
                self.before_file()
            yield job, jobs.run(job)


def hashed_library(folder, index=None, *, config=None, encoder=None, executor=None, on_progress=silent):
    """Open a library without syncing it."""
    encoder = encoder or HashingEncoder()
    models = Models(encoder=encoder.name)
    models.encoder = encoder
    return Library(
        folder, index=index, config=config, models=models, executor=executor or Workers(), on_progress=on_progress
    )


def ranking(view, query, k=10):
    """Return the id, text and score of the best passages by keywords, and then by vector."""
    counts = view.frequencies(terms(query))
    weights = {term: math.log(1 + (view.count() - n + 0.5) / (n + 0.5)) for term, n in counts.items()}
    lists = view.by_keywords(weights, k=k), view.by_vector(HashingEncoder().embed_queries([query])[0], k=k)
    return [
        [(p.id, p.text, score) for p, (_, score) in zip(view.passages([key for key, _ in hits]), hits, strict=True)]
        for hits in lists
    ]


def found(library, word, *, caller=None, at=None, **narrowing):
    """Return the sources in which keyword search finds `word`."""
    view = view_of(library, caller, at).narrowed(**narrowing)
    hits = view.by_keywords(dict.fromkeys(terms(word), 1.0), k=1000)
    return sorted({passage.source for passage in view.passages([key for key, _ in hits])})


def everything(view, queries):
    """Return all that a view shows, in a form that two views of the same documents share."""
    texts = {source: view.read(source) for source in view.sources()}
    return view.count(), texts, [(view.frequencies(terms(query)), ranking(view, query)) for query in queries]

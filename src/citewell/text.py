"""Text normalisation, tokenization, stemming and sentence splitting, for documents and queries alike."""

import re
import threading
import unicodedata
from functools import lru_cache

LONGEST_TERM = 64

COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufff9-\ufffc]")
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff\ufffe\uffff]")
_LINE_ENDS = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")
_ODD_SPACES = re.compile("[\u00a0\u2000-\u200a\u202f\u205f]")
_LIGATURES = re.compile("[\ufb00-\ufb06]")
_EXPONENT = re.compile("(?<=[0-9])(?=[⁰¹²³⁴-⁹⁺⁻])")  # Folded with nothing between them, 10⁴ would be 104.
# Latin, Greek and Cyrillic accents, and the optional vowel signs of Hebrew and Arabic.
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u064b-\u065f]")
_PLAIN = str.maketrans(
    dict.fromkeys("‐‑‒–—―−﹘﹣", "-")
    | dict.fromkeys("‘’‛ʼ′", "'")
    | dict.fromkeys("“”„‟", '"')
    | {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"}
)

# Scripts whose words have no spaces between them, or, as in Korean, carry their particles with them.
UNSPACED = "\u0e01-\u0eff\u1100-\u11ff\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af\U00020000-\U0002fa1f"
_LETTERS = rf"(?:[^\W_{UNSPACED}]++|[\u0900-\u0963\u0966-\u0dff])++"
LETTER = rf"(?:[^\W_{UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])"
"""A pattern for one of `_LETTERS`."""
_WORD = r"L(?:(?:[-_.']|(?<=\d),(?=\d{3}(?!\d)))L)*(?:\+\+|#(?!\w))?"
_TOKEN = re.compile(f"[{UNSPACED}]+|{_WORD.replace('L', _LETTERS)}")
_ASCII_TOKEN = re.compile(_WORD.replace("L", "[a-z0-9]+"))  # The same on ASCII, and faster.
_STARTS_UNSPACED = re.compile(f"[{UNSPACED}]")
_JOINERS = re.compile(r"[-_.]")
_CLITIC = re.compile(r"'(?:s|ll|re|ve|d|m)(?!\S)")
_LETTERS_THEN_DIGITS = re.compile(r"([a-z]{2,})(\d{2,})")

_STOP_WORDS = """
a about am an and any are as at be been being but by can could did do does for from had has have he her him his how i
if in into is it its me my of on or our she should so than that the their them then there these they this those to
was we were what when where which who whom whose why will with would you your
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())
MODALS = frozenset(
    ["must", "shall", "should", "ought", "may", "can", "cannot", "will", "need", "required", "not", "never"]
)
"""Modal verbs and their negations, which say whether a rule binds."""

_local = threading.local()

_CLOSED_FENCE = r"^```[\w+-]*\n(?:(?!{indent}```)[^\n]*\n)++```$"
CODE_BLOCK = re.compile(_CLOSED_FENCE.format(indent=r"[ \t]*"), re.M)
"""A fenced block in an answer. It has no indented fence inside, at which a Markdown renderer would end it."""
PLAIN_TEXT_CODE_BLOCK = re.compile(_CLOSED_FENCE.format(indent=""), re.M)
"""The same in a plain text file, where an indented fence is part of the code."""
FENCED = re.compile(r"^(`{3,})\w*\n(?P<code>.*?)(?:\n(?P<closed>\1)$|\Z)", re.M | re.S)
"""A fenced block in a passage, as `fence` writes it. One that is not closed goes on in the next passage."""


def fence(code: str) -> str:
    """Return `code` between Markdown fences that are longer than any run of backticks in it."""
    marks = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", code))])
    return f"{marks}\n{code}\n{marks}"


def clean(text: str) -> str:
    """Return `text` with plain line ends and spaces, and nothing that a store or a terminal would choke on."""
    text = _CONTROLS.sub(" ", _LINE_ENDS.sub("\n", COLOURS.sub("", text)))
    if text.isascii():
        return text
    text = _ODD_SPACES.sub(" ", _INVISIBLE.sub("", text))
    text = _LIGATURES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return unicodedata.normalize("NFC", text)


def fold(text: str) -> str:
    """Return `text` without case, accents, or differences among dashes and quotation marks."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", _EXPONENT.sub("^", _INVISIBLE.sub("", text))))
    return unicodedata.normalize("NFC", bare).casefold().translate(_PLAIN)


def words(text: str) -> list[str]:
    """Return the folded words of `text`. A code such as `hr-2041`, or a run of Chinese, is one word."""
    folded = fold(text)
    return (_ASCII_TOKEN if folded.isascii() else _TOKEN).findall(folded)


def terms(text: str) -> list[str]:
    """Return the search terms of `text`, in order and with repeats. No term has a space in it."""
    return [term for word in words(text) for term in terms_of(word)]


@lru_cache(maxsize=50_000)
def terms_of(word: str) -> tuple[str, ...]:
    """Return the terms of one of `words`: its stem; a code's parts and its whole; a run's characters and pairs."""
    if _STARTS_UNSPACED.match(word):
        return (*word, *(word[i : i + 2] for i in range(len(word) - 1)))
    word = _CLITIC.sub("", word).replace("'", "").replace(",", "")
    code = _LETTERS_THEN_DIGITS.fullmatch(word)
    parts = list(code.groups()) if code else _JOINERS.split(word)
    if len(parts) > 1:
        # Between digits a mark has meaning: 3.14 is not 314. Elsewhere HR-2041 is HR2041, and e-mail is email.
        parts.append(re.sub(r"(?<!\d)[-_.]|[-_.](?!\d)", "", word))
    return tuple(_stem(part[:LONGEST_TERM]) for part in parts)


def name_key(name: str) -> str:
    """Return the spelling under which a title, heading or defined term is looked up."""
    return _JOINERS.sub(" ", _CLITIC.sub("", " ".join(words(name))))


def sentences(text: str) -> list[tuple[int, int]]:
    """Return the start and end of each sentence. A line's end always ends one, as in a list or a table."""
    import sentencex

    spans = []
    for line in re.finditer(r"[^\n]+", text):
        marker = re.match(r"\s*\d{1,3}[.)]\s+", line[0])
        skip = marker.end() if marker and marker.end() < len(line[0]) else 0
        ends = [found["end_index"] + skip for found in sentencex.get_sentence_boundaries("en", line[0][skip:])]
        start = 0
        for end in [*ends[:-1], len(line[0])]:
            piece = line[0][start:end]
            if piece.strip():
                first = line.start() + start + len(piece) - len(piece.lstrip())
                spans.append((first, first + len(piece.strip())))
            start = end
    return spans


def _stem(word: str) -> str:
    if not word.isalpha():
        return word
    if not hasattr(_local, "stemmer"):  # A stemmer cannot be shared between threads.
        import Stemmer

        _local.stemmer = Stemmer.Stemmer("english", 0)
    return str(_local.stemmer.stemWord(word))


def counted(number: int, thing: str) -> str:
    """Return "1 row" or "2,000 rows"."""
    return f"{number:,} {thing}{'' if number == 1 else 's'}"

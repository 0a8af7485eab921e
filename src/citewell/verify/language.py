"""Language identification by stop words and script, since the reader knows only English."""

import re

from citewell.text import STOP_WORDS, fold

# Frequent words of languages in the Latin script, leaving out those that English shares.
_FOREIGN = """
le la les des du une est sont et pour dans avec vous nous pas que qui sur au aux par ce cette jours votre de
der das und ist sind nicht ein eine einen mit fur von zu den dem auf werden wird haben sie im bis pro tage konnen
el los las una es por para con del se su sus dias tiene tienen puede al y en un cada hasta
il lo gli di che sono della dei nel giorni hanno ogni os um uma nao da dos em sao tem voce
het een van zijn niet voor op te dagen je och att som ar inte ett og er ikke til av det pa har
na jest nie sie dni oraz przez ze ve bir bu icin ile gun ja ei ovat si este sunt pentru zile
yang dan untuk dengan hari adalah cua va ngay duoc khong az egy nem
"""
_FOREIGN_WORDS = frozenset(_FOREIGN.split()) - STOP_WORDS
_AMBIGUOUS = {"a", "an", "as", "at", "am", "do", "i", "in", "is", "me", "on", "or", "so", "to", "was", "we", "will"}
_SAMPLE = 2000
_NAMES_A_LANGUAGE = re.compile(
    r"\btranslat|\b(?:in|into) (?:\w+ )?(?:\w{2,}(?:ish|ese)|(?:rus|ital|roman|ukrain|hungar|norweg|pers|indones)\w*ian"
    r"|french|german|dutch|czech|greek|arabic|hebrew|hindi|korean|thai|urdu|bengali|swahili|mandarin)\b(?<!english)",
    re.I,
)


def expects_english(question: str) -> bool:
    """Return whether the question is plainly in English, and asks for no other language."""
    english = any(word in STOP_WORDS and word not in _AMBIGUOUS for word in re.findall(r"\w+", fold(question)))
    return (english or question.startswith("Is ")) and not (is_foreign(question) or _NAMES_A_LANGUAGE.search(question))


def is_foreign(text: str) -> bool:
    """Return whether `text` is plainly in another language. A few foreign names do not make it so."""
    letters = [character for character in text[:_SAMPLE] if character.isalpha()]
    said = re.findall(r"[^\W\d_]+", text[:_SAMPLE])
    english = sum(word.lower() in STOP_WORDS and word.lower() not in _AMBIGUOUS for word in said)
    if sum(letter > "\u036f" and not "\u1e00" <= letter <= "\u1eff" for letter in letters) > 0.3 * len(letters):
        return english < 2 or english < len(said) / 10
    lower = [word for place, word in enumerate(said) if word.islower() or (not place and word.istitle())]
    foreign = sum(fold(word) in _FOREIGN_WORDS or not word.isascii() for word in lower)
    return foreign >= max(2, 2 * english + 1, len(said) / 10)

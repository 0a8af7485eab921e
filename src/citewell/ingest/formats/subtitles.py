"""Subtitles and meeting transcripts (WebVTT and SubRip), as whole sentences with their speaker and time."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from citewell.ingest.blocks import Block, File, ParsedDocument, Unreadable, one_line, paragraph
from citewell.ingest.text.encoding import decode
from citewell.ingest.text.prose import joined
from citewell.text import clean

LONGEST_TURN = 400
"""Automatic captions have no full stops, so a paragraph of them ends here."""

_TIMING = re.compile(r"\s*(?:(\d{1,3}):)?(\d\d?):(\d\d?)(?:[.,]\d+)?\s*-->")
_VOICE = re.compile(r"<v[. ][^<>]*>")
_NAMED = re.compile(r"((?:[^\W\d][\w.'’-]{0,30},? ){0,3}[^\W_][\w.'’-]{0,30}): ")
_MARKUP = re.compile(r"</?[A-Za-z][^<>]*>|<[\d:.]+>|\{\\[^{}]*\}")
_SENTENCE_END = re.compile(r"(?<!\.)[.!?。！？][\"'”’)]?$")


class _Line(NamedTuple):
    time: str
    speaker: str
    text: str


def read(file: File) -> list[ParsedDocument]:
    text = clean(decode(file.data))
    if text.strip() and "-->" not in text and not text.startswith("WEBVTT"):
        raise Unreadable("it has no timed captions, though its name says so; rename it to .txt")
    blocks: list[Block] = []
    turn: list[_Line] = []
    for line in _lines(text):
        if turn and _ends(turn, line):
            blocks.append(_paragraph(turn))
            turn = []
        turn.append(line)
    return [ParsedDocument([*blocks, _paragraph(turn)] if turn else blocks)]


def _cues(text: str) -> Iterator[tuple[str, list[str]]]:
    """Yield each cue's start and lines. What follows a blank line is a cue's name, a note or a style."""
    time, lines, is_open = "", list[str](), False
    for line in text.split("\n"):
        if timing := _TIMING.match(line):
            yield time, lines[:-1] if is_open and lines and lines[-1].strip().isdecimal() else lines
            time, lines, is_open = ":".join(f"{int(part or 0):02}" for part in timing.groups()), [], True
        elif not line.strip():
            is_open = is_open and not lines
        elif is_open:
            lines.append(line)
    yield time, lines


def _lines(text: str) -> Iterator[_Line]:
    last = ""
    for time, lines in _cues(text):
        speaker = ""
        for at, line in enumerate(lines):
            said = one_line(html.unescape(_MARKUP.sub("", line)))
            if voice := _VOICE.search(line):
                speaker = one_line(html.unescape(voice[0][:-1].partition(" ")[2]))
            elif (named := _NAMED.match(said)) and not any(word.islower() for word in named[1].split()):
                speaker, said = named[1], said[named.end() :]
            # Rolling captions open with the line that the cue before ended on.
            if said and (at or f"{speaker} {said}" != last):
                yield _Line(time, speaker, said)
            last = f"{speaker} {said}" if said else last


def _ends(turn: list[_Line], line: _Line) -> bool:
    if line.speaker and line.speaker != turn[0].speaker:
        return True
    is_whole = _SENTENCE_END.search(turn[-1].text[-3:]) and not line.text[0].islower() and line.time != turn[-1].time
    return bool(is_whole) or sum(len(each.text) for each in turn) > LONGEST_TURN


def _paragraph(turn: list[_Line]) -> Block:
    time, speaker, _ = turn[0]
    said = joined([line.text for line in turn])
    return paragraph(f"{speaker} ({time}): {said}" if speaker else f"({time}) {said}")

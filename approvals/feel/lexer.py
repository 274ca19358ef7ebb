"""FEEL text to tokens. This is where the language depends on context: names hold spaces, and `]` can open a range."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from lark import Token

from approvals.feel.errors import FeelSyntaxError

_SPACE = r"\s\u180e\u200b\ufeff"
_NAME_START = (
    r"?A-Za-z_\xc0-\xd6\xd8-\xf6\xf8-\u02ff\u0370-\u037d\u037f-\u1fff\u200c\u200d\u2070-\u218f"
    r"\u2c00-\u2fef\u3001-\ud7ff\uf900-\ufdcf\ufdf0-\ufefe\uff00-\ufffd\U00010000-\U000effff"
)
_PIECE = rf"""(?sx)
    (?P<space>[{_SPACE}]+|//[^\n\r]*|/\*.*?\*/)
    |(?P<STRING>"(?:[^"\\]|\\.)*+")
    |(?P<unclosed>/\*|")
    |(?P<NUMBER>(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)
    |(?P<word>[{_NAME_START}][{_NAME_START}0-9\xb7\u0300-\u036f\u203f\u2040]*)
    |(?P<symbol>\.\.|\*\*|<=|>=|!=|->|.)"""

_OPENING_WORDS = frozenset({"if", "for", "some", "every"})
_VALUE_WORDS = frozenset({"true", "false", "null"})
_JOINING_WORDS = frozenset({"and", "or", "in", "between", "then", "else", "return", "satisfies"})
_APOSTROPHES = frozenset("'’")
_NAME_SYMBOLS = _APOSTROPHES | {".", "/", "-", "+", "*", "**"}
_OPERAND_ENDS = _VALUE_WORDS | {"NAME", "NUMBER", "STRING", ")", "]", "}", "_RANGE_END"}
_MAX_NAME_LENGTH = 200
_STANDARD_NAMES = ("date and time", "days and time duration", "years and months duration")


class Piece(NamedTuple):
    kind: str
    text: str
    start: int


def _pieces(text: str) -> Iterator[Piece]:
    for match in re.finditer(_PIECE, text):
        if match.lastgroup == "unclosed":
            raise FeelSyntaxError(f"The {match[0]} at character {match.start() + 1} is never closed.")
        if match.lastgroup != "space":
            yield Piece(match.lastgroup or "", match[0], match.start())


class Vocabulary:
    """Declared names. Only by knowing them can `Profit and loss` or `Loan/Value` be read as one name."""

    def __init__(self, names: Iterable[str] = (), outer: "Vocabulary | None" = None) -> None:
        self._outer = outer
        self._spellings: dict[tuple[str, ...], str] = {}  # Empty for what is only the start of a name.
        for name in names:
            self.add(name)

    def add(self, name: str) -> None:
        if len(name) > _MAX_NAME_LENGTH:
            return
        words = tuple(match[0] for match in re.finditer(_PIECE, name) if match.lastgroup != "space")
        for length in range(1, len(words)):
            self._spellings.setdefault(words[:length], "")
        self._spellings[words] = name

    def longest(self, pieces: list[Piece], at: int) -> tuple[int, str]:
        """The longest name that starts here: its length in pieces, and its declared spelling."""
        best = self._outer.longest(pieces, at) if self._outer else (0, "")
        words: tuple[str, ...] = (pieces[at].text,)
        while (name := self._spellings.get(words)) is not None:
            if name and len(words) >= best[0]:
                best = len(words), name
            words += (pieces[at + len(words)].text,)
        return best


@dataclass
class _Bracket:
    is_filter: bool  # It is a filter's, or lies inside one.
    has_dots: bool = False


class Lexer:
    """`variables` are the names in scope. `members` may follow a dot, name a type, or be read inside a filter."""

    def __init__(self, text: str, variables: Vocabulary, members: Vocabulary) -> None:
        self._pieces = [*_pieces(text), Piece("end", "", len(text))]
        self._variables = Vocabulary(_STANDARD_NAMES, variables)
        self._members = members
        self._at = 0
        self._previous = ""
        self._brackets = [_Bracket(is_filter=False)]

    def tokens(self) -> Iterator[Token]:
        while (piece := self._pieces[self._at]).kind != "end":
            kind, text, length = self._read(piece)
            self._track_brackets(kind)
            self._previous = kind
            self._at += length
            yield Token(kind, text, piece.start)

    def _read(self, piece: Piece) -> tuple[str, str, int]:
        if piece.kind == "word":
            return self._read_word(piece.text)
        if piece.kind == "symbol":
            return self._symbol_kind(piece.text), piece.text, 1
        if piece.kind == "STRING" and self._peek(1).text == ":":
            self._variables.add(piece.text[1:-1])
        return piece.kind, piece.text, 1

    def _read_word(self, word: str) -> tuple[str, str, int]:
        if self._previous in _OPERAND_ENDS or self._previous == ">":
            if self._is_instance_of(0):
                return "_INSTANCE_OF", "instance of", 2
            if word in _JOINING_WORDS or (word == "external" and self._previous == ")"):
                return word, word, 1
        if length := self._key_length():
            name = self._spelling(length)
            self._variables.add(name)
            return "NAME", name, length
        length, name = self._variables.longest(self._pieces, self._at)
        if self._previous in (".", "_INSTANCE_OF") or self._brackets[-1].is_filter:
            length, name = max((length, name), self._members.longest(self._pieces, self._at))
        if length < 2 and self._previous != "." and self._is_keyword(word):
            return word, word, 1
        if (plain := self._plain_length()) > length:
            return "NAME", self._spelling(plain), plain
        return "NAME", name, length

    def _is_keyword(self, word: str) -> bool:
        if word == "function":
            return self._peek(1).text == "("
        return word in _OPENING_WORDS or word in _VALUE_WORDS

    def _is_instance_of(self, ahead: int) -> bool:
        return self._peek(ahead).text == "instance" and self._peek(ahead + 1).text == "of"

    def _key_length(self) -> int:
        """How many pieces make the key or parameter that is declared here. Its colon says where it ends."""
        if self._previous not in ("{", "(", ",", "<"):
            return 0
        length = 1
        while (piece := self._peek(length)).kind in ("word", "NUMBER") or piece.text in _NAME_SYMBOLS:
            length += 1
        return length if piece.text == ":" else 0

    def _plain_length(self) -> int:
        """How many pieces make an undeclared name: words, up to a keyword or an operator."""
        length = 1
        while (piece := self._peek(length)).kind in ("word", "NUMBER") or piece.text in _APOSTROPHES:
            if piece.text in _JOINING_WORDS or self._is_instance_of(length):
                break
            length += 1
        return length

    def _spelling(self, length: int) -> str:
        name, end = "", self._peek(0).start
        for piece in self._pieces[self._at : self._at + length]:
            name += " " * (piece.start > end) + piece.text
            end = piece.start + len(piece.text)
        return name

    def _symbol_kind(self, symbol: str) -> str:
        after_operand = self._previous in _OPERAND_ENDS
        if symbol == self._previous == "=":
            # Read as a comparison with the range `= b`, this slip would be null for ever and never an error.
            raise FeelSyntaxError(f"Write = for equality, not ==, at character {self._peek(0).start}.")
        if symbol == "[" and after_operand and self._brackets[-1].has_dots and not self._operand_follows("-(["):
            return "_RANGE_END"
        if symbol == "]" and not after_operand and self._previous != ">":
            return "]" if self._previous == "[" and not self._operand_follows("") else "_RANGE_START"
        return symbol

    def _operand_follows(self, openers: str) -> bool:
        piece = self._peek(1)
        if piece.kind == "symbol":
            return piece.text in f"@{openers}"
        return piece.kind != "end" and piece.text not in _JOINING_WORDS and not self._is_instance_of(1)

    def _track_brackets(self, kind: str) -> None:
        if kind in ("(", "[", "{", "_RANGE_START"):
            opens_filter = kind == "[" and self._previous in _OPERAND_ENDS
            self._brackets.append(_Bracket(opens_filter or self._brackets[-1].is_filter))
        elif kind in (")", "]", "}", "_RANGE_END") and len(self._brackets) > 1:
            self._brackets.pop()
        elif kind == "..":
            self._brackets[-1].has_dots = True

    def _peek(self, ahead: int) -> Piece:
        return self._pieces[min(self._at + ahead, len(self._pieces) - 1)]

"""What a header says of its column."""

import re
import unicodedata
from collections.abc import Collection
from enum import Enum, auto
from functools import cached_property
from itertools import pairwise

from mmm.inputs.roles import vocabulary

_BREAKS = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=\d)(?=\D)|(?<=\D)(?=\d)")
_SIGNS = str.maketrans({"#": " number ", "%": " pct ", "$": " usd ", "€": " eur ", "£": " gbp ", "ł": "l"})
_MEASURES = vocabulary.SPEND | vocabulary.EXPOSURE
_MEDIA = vocabulary.CHANNEL | vocabulary.ADVERTISING
_OTHER_MARKETING = vocabulary.MESSAGES | vocabulary.PROMOTION | vocabulary.TOTAL
# Words that are often run together with another, as in "brandclicks" and "Werbekosten".
_JOINING = _MEASURES | vocabulary.OUTCOME | vocabulary.PRICE | vocabulary.TOTAL | vocabulary.FUNNEL
_NO_PARTS = ("TACTICS", "MEDIA")
_KNOWN = frozenset().union(
    *(words for name, words in vars(vocabulary).items() if name.isupper() and name not in _NO_PARTS),
    {"brand", "new"},
)
_HEADS = _KNOWN - vocabulary.CALENDAR - {"ca"}
_UNITS = _MEASURES | vocabulary.MONEY | vocabulary.AMOUNT
_LINKS = frozenset({"in", "on", "of", "de", "en", "em"})
_ORDINARY = _KNOWN | _LINKS | vocabulary.TACTICS
_ANY_ADVERTISING = frozenset({"media", "ad", "advertising", "advertisement", "marketing", "paid"})
_CURRENCY = "|".join(["[$€£]", "euros?", *sorted(vocabulary.CURRENCIES)])
# A lone letter is a scale only beside a currency, or in brackets.
_SCALES = {
    factor: re.compile(rf"(?<![^\W_])(?:{forms})(?![^\W_])", re.I)
    for factor, forms in {
        1e3: rf"k[ _]?(?:{_CURRENCY})|t€|teur|(?:{_CURRENCY})[ _]?(?:k|'?000s?)"
        r"|(?<=[(\[])(?:k|000)(?=[)\]])|'000s?|000s|thousands?|tsd|milliers",
        1e5: "lakhs?",
        1e6: rf"mm?[ _]?(?:{_CURRENCY})|(?:{_CURRENCY})[ _]?(?:mm?|mn)|millions?|mio|mln",
        1e7: "crores?",
    }.items()
}
_SHORT_WORD = 6
_LONGEST_WORD = 40


class Kind(Enum):
    """In falling order of trust: of two columns that say the same, the later kind is the derived one."""

    SPEND = auto()
    CHANNEL = auto()
    """Named after a channel, with no word on its unit."""
    CONTROL = auto()
    EXPOSURE = auto()
    VOLUME = auto()
    """A count of some other activity."""
    UNKNOWN = auto()
    FUNNEL = auto()
    OUTCOME = auto()
    ATTRIBUTED = auto()
    """A channel and an outcome: a platform's claim, or spend on campaigns with that aim."""
    OTHER_COST = auto()
    RATE = auto()
    COMPUTED = auto()
    CALENDAR = auto()


class Header:
    """A header's words."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.scale, unscaled = _without_scale(text)
        """1000 for a column that says it is in thousands."""
        self.words = _words(unscaled)
        self._suffix = text.rpartition("_")[2].lower() if "_" in text else ""

    def has(self, known: Collection[str]) -> bool:
        return any(_is_in(word, known) for word in self.words)

    def is_only(self, known: Collection[str]) -> bool:
        """Whether it has no other words, numbers aside."""
        return all(_is_in(word, known) or word.isdecimal() for word in self.words)

    @cached_property
    def stem(self) -> tuple[str, ...]:
        """The words that tell its channel from others."""
        return tuple(word for word in self._subject if not _is_in(word, _ANY_ADVERTISING))

    @property
    def is_stray(self) -> bool:
        """Whether it is about something that isn't known as a channel."""
        return bool(self.stem) and not self.has(_MEDIA | _OTHER_MARKETING)

    @property
    def unknown_words(self) -> tuple[str, ...]:
        return tuple(
            word for word in self.words if len(word) > 1 and word.isalpha() and not _is_in(word, _ORDINARY)
        )

    @property
    def currency(self) -> str | None:
        """Its code, if written out: several currencies share a sign. "aud" alone may be audio."""
        codes = (word.upper() for word in self.words if word in vocabulary.CURRENCIES)
        return next(
            (code for code in codes if code in (self.text if code == "AUD" else self.text.upper())), None
        )

    def is_same_channel(self, other: "Header") -> bool:
        """Whether the stems agree, but for their order, net and gross, or a slip such as "NewPaper"."""
        if set(self.stem) ^ set(other.stem) <= vocabulary.NET | vocabulary.GROSS:
            return True
        shorter, longer = sorted(("".join(self.stem), "".join(other.stem)), key=len)
        slips = (longer[:at] + longer[at + 1 :] for at, letter in enumerate(longer) if letter.isalpha())
        return shorter == longer or (len(shorter) > _SHORT_WORD and shorter in slips)

    def cannot_hold(self, other: "Header") -> bool:
        """Whether the names show separate channels: TV and search, or channel 1 and channel 2."""
        if self.has(vocabulary.TOTAL):
            return False
        own, others = ({medium for medium in vocabulary.MEDIA if each.has(medium)} for each in (self, other))
        numbers = set(self.stem) ^ set(other.stem)
        are_numbered = len(self.stem) == len(other.stem) and "".join(numbers).isdecimal()
        return are_numbered or bool(own and others and own.isdisjoint(others))

    def restates(self, spend: "Header") -> bool:
        """The same channel, perhaps with a word that names no part of one: `tv_lift` beside `tv_spend`."""
        more = set(self.stem) - set(spend.stem) - vocabulary.VOLUME
        is_wordier = set() < set(spend.stem) < set(self.stem) and more <= set(self.unknown_words)
        return is_wordier or self.is_same_channel(spend)

    @property
    def short(self) -> str:
        """A name for its channel, such as `paid_search` for "Paid Search Spend (EUR)"."""
        name = ""
        for last, word in pairwise(("", *self._subject)):
            name += word if not last or last + word in self.text.casefold() else f"_{word}"
        return name

    @cached_property
    def _subject(self) -> tuple[str, ...]:
        """Its words without those that say how it is measured."""
        has_suffix = self._suffix in vocabulary.SPEND_SUFFIXES | vocabulary.EXPOSURE_SUFFIXES
        words = [word for word in self.words[: -1 if has_suffix else None] if not _is_in(word, _UNITS)]
        if len(words) > 1 and words[0] == "advertising":
            del words[0]
        if len(words) > 1 and words[-1] in ("media", "ad") and words[-2] not in ("social", "paid"):
            words.pop()
        return tuple([word for word in words if word not in _LINKS] or words)

    @cached_property
    def kind(self) -> Kind:
        return next((kind for kind, holds in self._readings() if holds), Kind.UNKNOWN)

    def _readings(self) -> list[tuple[Kind, bool]]:
        """The first that holds is taken: "Conversions_Impressions" is an exposure, and no outcome."""
        has = self.has
        is_spend = has(vocabulary.SPEND) or self._suffix in vocabulary.SPEND_SUFFIXES
        is_exposure = has(vocabulary.EXPOSURE) or self._suffix in vocabulary.EXPOSURE_SUFFIXES
        is_outcome, is_funnel, is_media = has(vocabulary.OUTCOME), has(vocabulary.FUNNEL), has(_MEDIA)
        is_control = has(vocabulary.CONTROL)
        is_outside = has(vocabulary.OUTSIDE) or (has({"market"}) and has(vocabulary.OF_THE_MARKET))
        is_measure = is_spend or is_exposure or is_outcome or is_funnel or is_media or has({"open", "click"})
        is_of_sales = has({"of"}) and has(vocabulary.SALES + vocabulary.REVENUE)
        is_other_cost = is_spend and (has(vocabulary.NOT_MEDIA) or is_of_sales)
        is_page_view = has({"page", "site", "website", "web"}) and has({"view"}) and not is_media
        # Brand search alone is a channel; its index or volume is what people did.
        is_measured = not has({"search"}) or has(vocabulary.SCALES | {"volume", "interest"})
        is_of_the_brand = has({"brand", "branded"}) and has(vocabulary.OF_THE_BRAND) and is_measured
        return [
            (
                Kind.CALENDAR,
                has({"unnamed"}) or all(_is_in(word, vocabulary.CALENDAR) for word in self.words),
            ),
            (Kind.COMPUTED, has(vocabulary.FITTED)),
            (Kind.COMPUTED, has(vocabulary.COMPUTED) and not (is_control and not is_measure)),
            (Kind.CONTROL, is_outside or (has(vocabulary.PRICE) and not is_spend)),
            (Kind.RATE, has(vocabulary.RATE) or (has(vocabulary.RATIO) and is_measure and not is_control)),
            (Kind.RATE, is_spend and has({"share", "index"})),
            (Kind.OTHER_COST, not is_media and (is_other_cost or has(vocabulary.SHIPPING | {"cogs"}))),
            (Kind.SPEND, is_spend),
            (Kind.OUTCOME, has({"key"}) and has({"event"})),  # Google Analytics' conversions
            (Kind.FUNNEL, is_page_view or (is_of_the_brand and not is_exposure)),
            (Kind.EXPOSURE, is_exposure),
            (Kind.FUNNEL, is_funnel and not has(vocabulary.CIRCUMSTANCE - {"index"})),
            (Kind.CONTROL, is_control and not (is_media and not has(vocabulary.CIRCUMSTANCE))),
            (Kind.ATTRIBUTED, is_outcome and has(vocabulary.CHANNEL | vocabulary.MESSAGES | {"paid"})),
            (Kind.VOLUME, has(vocabulary.SALES) and has({"call", "rep"})),
            (Kind.OUTCOME, is_outcome),
            (Kind.SPEND, is_media and has(vocabulary.MONEY)),
            (Kind.VOLUME, has(vocabulary.ORGANIC)),
            (Kind.VOLUME, has(vocabulary.VOLUME) and (is_media or has(vocabulary.MESSAGES))),
            (Kind.CHANNEL, is_media or has(vocabulary.MESSAGES)),
        ]


def _without_scale(text: str) -> tuple[float, str]:
    """The currency stays: "TV (k€)" is 1000 and "TV ( € )"."""
    for factor, pattern in _SCALES.items():
        if found := pattern.search(text):
            currency = "".join(re.findall(_CURRENCY, found[0], re.I))
            return factor, f"{text[: found.start()]} {currency} {text[found.end() :]}"
    return 1.0, text


def _words(text: str) -> tuple[str, ...]:
    plain = "".join(
        letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter)
    )
    spaced = _BREAKS.sub(" ", plain).casefold().translate(_SIGNS)
    spaced = re.sub(r"chiffres?\W*_?d?\W*_?affaires?", "turnover", spaced)
    words: list[str] = []
    for word in re.findall(r"[^\W_]+", spaced):
        # Names such as YouTube and e-mail have just been cut in two.
        if words and _is_in(words[-1] + word, _KNOWN) and word != "s":
            words[-1] += word
        elif words and _is_cut_early(words[-1], word):
            words[-1:] = words[-1] + word[0], word[1:]
        else:
            words.extend(_parts(word))
    return tuple(words)


def _is_cut_early(before: str, word: str) -> bool:
    """In "TVspend", the last capital doesn't start a word."""
    return not _is_in(word, _KNOWN) and before + word[0] in vocabulary.CHANNEL and _is_in(word[1:], _KNOWN)


def _parts(word: str) -> list[str]:
    if _is_in(word, _KNOWN) or len(word) > _LONGEST_WORD:
        return [word]
    for cut in range(2, len(word) - 1):
        head, tail = word[:cut], word[cut:]
        are_known = _is_in(head, _HEADS) and _is_in(tail, _KNOWN)
        if (are_known and len(word) > 4 and (len(tail) > 3 or tail in _MEDIA)) or (
            len(tail) > 5 and cut > 2 and _is_in(tail, _JOINING)
        ):
            return [head, tail]
    return [word]


def _is_in(word: str, known: Collection[str]) -> bool:
    return word in known or (word.endswith("s") and word[:-1] in known)

"""Notations that mark a criterion wherever it stands: Gherkin, EARS, and ids such as `AC-3` or `FR-001`."""

import re
import unicodedata
from functools import lru_cache

_SCENARIO = (
    "scenario(?: outline| template)?|cen[aá]rio|esquema d[oe]l? (?:cen[aá]rio|escenario)|escenario|sc[eé]nario"
    "|plan du sc[eé]nario|szenario(?:grundriss)?|scenariusz|сценарий|сценарій|场景|場景|シナリオ|시나리오"
)
_GIVEN = (
    "given|dad[oa]s?|[eé]tant donn[eé]e?s?|soit|angenommen|gegeben|dato|gegeven|zakładając|дано|допустим|假如|假设|前提"
)
_WHEN = "when|quando|cuando|quand|lorsque|wenn|als|kiedy|gdy|когда|если|当|當|もし"
_THEN = "then|ent[aã]o|entonces|alors|dann|allora|dan|wtedy|тогда|то|那么|那麼|ならば"
_AND = "and|but|e|mas|y|pero|et|mais|und|aber|en|maar|oraz|i(?= \\w+ się)|и|но|而且|并且|但是|かつ"
_REQUIREMENT = (
    "requirement|requisito|requerimiento|requisit|exigence|besoin|anforderung|vereiste|eis|krav|vaatimus|wymaganie"
    "|požadavek|követelmény|cerin[țţ][aă]|gereksinim|persyaratan|kebutuhan|yêu cầu|απαίτηση|требование|вимога"
    "|(?:ال)?متطلب|דרישה|आवश्यकता|ข้อกำหนด|ความต้องการ|(?:功能)?需求|要求|(?:機能)?要件|要求事項|요구 ?사항|요건"
)
_CONDITION = (
    rf"{_GIVEN}|{_WHEN}|whenever|if(?! you\b)|unless|while|once|after|before|during|upon|on|for|with|without|as an?"
    "|in case|otherwise|si|se|falls|sobald|lorsqu['’]\\w+|jeśli|如果|若"
)
_END = r"(?:(?=[\s,:]|$)|(?<=[\u3040-\u9fff]))"

SCENARIO = re.compile(rf"(?:{_SCENARIO})(?: ?#?[\d.]+| [A-Z]\b)? ?(?:[:：]|[-–—] |$)\s*", re.IGNORECASE)
EXAMPLE = re.compile(r"example: ", re.IGNORECASE)
EXAMPLES = re.compile(r"(?:examples|scenarios|exemplos|ejemplos|exemples|beispiele) ?:|\|", re.IGNORECASE)
BACKGROUND = re.compile(r"(?:background|contexto|contexte|antecedentes|grundlage) ?:", re.IGNORECASE)
GIVEN = re.compile(rf"(?:{_GIVEN}){_END}", re.IGNORECASE)
WHEN = re.compile(rf"(?:{_WHEN}){_END}", re.IGNORECASE)
THEN = re.compile(rf"(?:{_THEN}){_END}", re.IGNORECASE)
CONDITION = re.compile(rf"(?:{_CONDITION}){_END}|.*(?:場合|とき|[时時]|경우|때)[:：]?$", re.IGNORECASE)
STEP = re.compile(rf"(?:{_GIVEN}|{_WHEN}|{_THEN}|{_AND}){_END}", re.IGNORECASE)
REQUIREMENT = re.compile(
    rf"(?:{_REQUIREMENT})(?: ?(?:#|№|n[º°.] ?)? ?(?P<number>\d+(?:\.\d+)*|[一二三四五六七八九十]))?"
    r"(?: ?[:：.．、(（–—-] *|$|(?<=\d) )",
    re.IGNORECASE,
)

_WHOLE_SCENARIO = re.compile(
    rf"(?:{_GIVEN}) (?!that\b)(?>.*?\b(?:{_WHEN}) ).*\b(?:{_THEN}) |given that (?>.*?, when ).*, then ", re.I
)
# EARS is the notation "WHEN … THE system SHALL …". SHALL in capitals is enough; in lower case the shape must fit too.
_EARS = re.compile(
    r"(?=.*[a-z]).*\bSHALL\b(?! (?i:we|i)\b)"
    r"|(?i:(?:(?:when|while|where|if) .{3,300}?(?:,|then) )?the(?: [\w`.-]+){1,4} shall )"
)
# Licences say "shall" too, and so does the paragraph that defines the word.
_LEGAL = re.compile(
    r"\b(?:in no event|to be interpreted as|be (?:held )?liable|warrant(?:y|ies) of|shall mean"
    r"|copyright (?:holder|owner)s?|(?:above copyright|this permission) notice|here(?:by|in|under)|thereof"
    r"|governed by the laws?|terms and conditions (?:of|for) (?:this|use)|shall be (?:deemed|construed)"
    r"|(?-i:Licens[oe][re]|[Tt]his (?:Licen[cs]e|Agreement)|[Tt]he (?:Software|Work|Program) shall))\b",
    re.IGNORECASE,
)
_TRIGGERED = re.compile(r"(?:WHEN|WHILE|WHERE|IF) .*\bSHALL\b")
# "AC-12 is failing again" speaks of a criterion, and "CA-1 region" of something else.
_ONLY_CITED = re.compile(
    r"\w+[-_ ]?[\d.]+(?:[,'’]| (?:is|was|are|has|does|did|and|or|in|of|from|still|fails|passes|depends|says|needs)\b)"
    r"|(?:CA|AK|SC|RN?F|BR)[-_ ]?\d+ [a-z]"
)
_KEEP = re.compile(r"[(\[]keep[)\]]|\bshall continue to\b", re.IGNORECASE)
_KNOWN_PREFIXES = r"(?:AC|CA|AK|N?FR|SC|REQ|RN?F|BR)"
_ID = re.compile(
    rf"[\[(]?(?P<id>(?i:{_KNOWN_PREFIXES})[-_ ]?#?\d+(?:[.-]\d+)*[a-z]?"
    rf"|{_KNOWN_PREFIXES}(?:-[A-Z]+)+-\d+)\b[\])]?(?:\s*[:：.)–—-])?\s*"
    r"|[\[(]?(?P<other>(?!UTF|ISO|SHA|RFC|PEP|CVE|HTTP)[A-Z]{1,8}(?:-[A-Z]{1,8})*-?\d+(?:\.\d+)*)(?:[\])]:?"
    r"|\s*[:：]|\.| [–—-])\s+"
    r"|(?P<number>\d+(?:\.\d+)+)\.?\s+(?=[A-Z])"
)
_KNOWN_ID = re.compile(rf"{_KNOWN_PREFIXES}[-_]?(?:[A-Z]+-)*\d")


@lru_cache(maxsize=1 << 12)
def is_self_declared(text: str) -> bool:
    """Whether a sentence is a criterion by its form alone."""
    given_id, rest = split_id(text[:1000])
    has_id = _KNOWN_ID.match(given_id or "") and not _ONLY_CITED.match(text)
    return bool(has_id or (_EARS.match(rest) and not is_legal(rest)) or _WHOLE_SCENARIO.match(rest))


def is_legal(text: str) -> bool:
    """Whether it reads like a licence or a contract."""
    return bool(_LEGAL.search(text)) and not _TRIGGERED.match(text)


def split_id(text: str) -> tuple[str | None, str]:
    """The id that opens a criterion, if any, and the rest."""
    if not (match := _ID.match(text)):
        return None, text
    return re.sub(r" #?|#", "-", match["id"] or match["other"] or match["number"]), text[match.end() :]


def requirement_number(title: str) -> str:
    """The 3 of "Requirement 3: Refunds", in any of its languages and in ASCII digits. "" for any other title."""
    number = match["number"] if (match := REQUIREMENT.match(title)) else None
    return "".join(char if char == "." else str(int(unicodedata.numeric(char))) for char in number or "")


def asks_for_no_change(text: str) -> bool:
    """Whether a criterion says that something stays as it is, by `(keep)` or "shall continue to"."""
    return bool(_KEEP.search(text))

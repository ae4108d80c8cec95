"""Text that stands where a criterion would, and is none: placeholders, a form's prompts, pledges and routine chores."""

import re

_CODE = re.compile(r"`[^`]*`")
_REFERENCE = re.compile(r"(?i:(?:please )?(?:see|refer to|as in|same as):? )?(?:[\w./-]*#\d+\.?|https?://\S+)|\d+\.")
_SLOT = re.compile(
    r"(?<![\w\]])(?:\[{1,2} ?(?!NEEDS CLARIF)[^\W\d][^\[\]]*\]{1,2}|<{1,2} ?[^\W\d][^<>]*>{1,2}"
    r"|\$?\{\{? ?[^\W\d][^{}:]*\}\}?|【[^】]*】|(?-i:\$[A-Z_]{3,}|%[A-Z_]{3,}%|X{3,}\b))|\.{3,}|…|_{3,}",
    re.IGNORECASE,
)
_TEMPLATE_WORDS = frozenset(
    "a an and as be able but can given i if must scenario shall should so system that the then to user users "
    "want when where while 作为 我希望 以便 当 时 那么 系统应该 系统应当 系统".split()
)
# What people type to get past a form's required field. A few of these together still say nothing.
_FILLER_WORDS = frozenset(
    "aaa abc above again also asd asdf bar below bla blah ditto dummy dunno foo here hmm later maybe meh na nah no "
    "nope not nothing ok okay please qwerty same see something sth stuff tbd test testing thanks this todo whatever "
    "xyz yeah yep yes "
    "aucun aucune keine nada nein nenhum nessuno nichts niente ninguna ninguno non rien нет ничего "
    "无 無 暂无 没有 略 同上 如题 如上 待定 待补充 なし 無し 特になし 未定 없음".split()
)
_SLOT_LABEL = re.compile(r"(?:[^\W\d]+ ){0,2}[^\W\d]+ ?\d+ ?[:：–—-]|(?:criteri\w+|expected|result|outcome) ?:", re.I)
_PLACEHOLDER = re.compile(
    r"(no response|n ?a|none( yet)?|nothing|nil|null|tb[acd]|to ?do|wip|x+|etc|unknown|not (sure|applicable)"
    r"|no idea|idk|yes|no"
    r"|to be (defined|determined|decided|added|done|confirmed|written|discussed|filled( in)?)( \w+){0,4}"
    r"|coming soon|placeholder"
    r"|(tb[acd]|to ?do) (\w+ ?){1,5}|(see|same as|as) (the )?(described )?(above|below|title|description|screenshot)"
    r"|((first|second|third|another|some|your|example) )?(acceptance )?(ac|criteri\w+|item|task|requirement"
    r"|condition|step"
    r"|scenario|outcome|thing|point)( ?\d+| [a-z]| one| two| three| (goes )?here)?|lorem ipsum.*"
    r"|(a )?(clear|short|brief)( and concise)? description of .*"
    r"|(please )?(describe|explain|tell us|list|add|write|enter|insert|provide|define|fill in|paste|specify) "
    r"(here )?(what (you|should|is expected|needs to be)"
    r"|(the |your |any )?(expected|desired|acceptance|criteria|conditions that)).*"
    r"|what (did|do) you expect.*|what should (have )?happen\w*|what you expected to happen"
    r"|expected (behaviou?r|result)"
    r"|(add )?(more|others?|additional)( criteria| items)?( here| as needed| if needed)?|add (criteria|items)( here)?"
    r"|(none|not) (yet )?(provided|given|defined|specified)( yet)?"
    r"|(we |i )?(don t|do not) (have any|know)( yet)?( .*later)?"
    r"|(will (be )?)?(add(ed)?|follow) later|(crit[eéè]ri?[oe]|kriterium) \d+|(a|à|por) d[eé]finir|pendiente"
    r"|(blocked (by|on)|blocks|depends on|related to|see( also)?)( (issue|pr|and|\d+))+"
    r"|what (needs to|must|has to) (be true|happen|be done)( .*)?|how (will|do) (we|you) know .*"
    r"|(please )?(list|describe|define|outline) (the|all|any) (conditions|requirements) (which|that|for) .*"
    r"|(it )?((should|to) )?(just )?works?( (fine|correctly|properly|as expected))?)"
)
_PLEDGE = re.compile(
    r"i (have |ve |had |already |also )*(read (the|and|through|all)|searched|checked|looked|confirmed|confirm"
    r"|verified|agree|added a"
    r"|used the|tried)\b"
    r"|i (am|m|would be) (willing|using the latest|on the latest|running the latest|interested in|happy to)"
    r"|i (would|d) like to (work|submit|contribute|help)"
    r"|my (code|changes?|pr) (follows?|generates?|requires?)"
    r"|i have (performed|commented|made corresponding|added tests)"
    r"|(this|the) (issue|bug) (is not a duplicate|has not been reported)"
)
_CHORE_WORDS = frozenset(
    "a acceptance accepted accordingly add added all an and any applicable appropriate approval approved are "
    "as at be been branch bugs build builds by change changelog changes checked checks ci cd clean code "
    "coding complete completed conventions coverage covered created criteria critical defects demo demoed "
    "deployed dev developer docs documentation documented done e2e entry environment errors existing feature "
    "follows for formatted functional functionality green guide guidelines has have if implemented in "
    "integration into introduced is it known least lint linted linter linting main maintained manual manually "
    "master meets merged met must necessary needed new no notes of off on one opened or owner pass passed "
    "passes passing peer performed pipeline po pr product production project pull qa readme regression "
    "regressions release relevant request required review reviewed reviewer reviewers s should sign signed "
    "staging standards story style succeeds successful team test tested testing tests the ticket to two unit "
    "up update updated date verified warnings where with without write written".split()
)
_VAGUE_WORDS = frozenset(
    "better clean cleaner code correctly easier easy everything fast faster feel feels fix fixed friendly good "
    "improve improved intuitive is it just less look looks make modern more much nice nicer properly robust "
    "simpler things this use well work works".split()
)
_PROCESS = re.compile(
    r"\b(review\w*|revis\w+|test(s|ed|ing|es|ad[oa]s?)?|pruebas|docs?|do[ck]ument\w+|changelog|release notes"
    r"|readme|ci|merged?"
    r"|deploy\w*|lint\w*|approv\w+|coverage|qa|pr|pull request|standards|guidelines|sign\w* ?-?off|criteria|demo\w*"
    r"|performance|regressions?|bugs|conventions|accessibility|security|product owner|stakeholders?"
    r"|translations|locali[sz]ation|i18n|version (is )?bumped|(issue|ticket|story) (is )?(closed|moved)"
    r"|monitoring|type (hints|checks?)"
    r"|code compiles|all todos|supported browsers|console (errors|warnings)|tech(nical)? debt"
    r"|static analysis|best practices)\b",
    re.IGNORECASE,
)
_DEPENDENCY = re.compile(
    r"`?[\w.\[\]-]+(?: [A-Z]\w+)? ?(?:[<>=~≥]=?| v?) ?\d[\w.*+,<>= ]{0,20}`?(?: or \w+)?|`?[\w.-]+`?"
)
_OPEN_QUESTION = re.compile(
    r"\[NEEDS CLARIFICATION[^\]]*\]|\bTB[CD]\b|\bTODO\b(?=:|\)|\]|\W*$)|\?\?+|\(\?\)"
    r"|(?i:\bto be (?:decided|determined|confirmed|defined|discussed|clarified)\b(?! (?:by|from|in|at|as|via)\b)"
    r"|\bnot sure (?:if|whether|what|which|how|yet)\b|\bopen question\b)"
    r"|(?:^|(?<=[.!(—] )|(?<=\())[^.!?(]{3,300}[?？](?=[\s)]|$)"
)
_QUOTED = re.compile(r'`[^`]*`|"[^"]*"|“[^”]*”|«[^»]*»|(?<!\w)\'[^\']*\'(?!\w)|https?://\S+')


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def is_filler(text: str) -> bool:
    """Whether it is empty, a bare reference, a placeholder, an unfilled template or a reporter's pledge."""
    words = " ".join(_words(text))
    if not words or _REFERENCE.fullmatch(text):
        return not _CODE.search(text)
    is_sample = text.lower().startswith(("e.g.", "(e.g.")) and not _CODE.search(text)
    return bool(_PLACEHOLDER.fullmatch(words) or is_sample or _is_unfilled(text) or _is_pledge(words))


def is_filler_word(text: str) -> bool:
    """Whether it is a word or two that say nothing, like "not" or "same here". In quotes they would be a value."""
    words = _words(text)
    return len(words) <= 3 and _FILLER_WORDS.issuperset(words) and not _QUOTED.search(text)


def _is_pledge(words: str) -> bool:
    """Whether it is a form's tick box, like "I have searched the existing issues"."""
    return bool(_PLEDGE.match(words)) and not re.search(r"\b(should|expect\w*|then)\b", words)


def _is_unfilled(text: str) -> bool:
    """Whether it is only a template's words around its slots, like `Given [context], when [action]`."""
    rest, slots = _SLOT.subn(" ", _CODE.sub("code", text))
    if slots and _SLOT_LABEL.fullmatch(rest.strip(" .")):
        return True
    return _TEMPLATE_WORDS.issuperset(_words(rest)) and (bool(slots) or len(_words(rest)) <= 3)


def is_chore(text: str) -> bool:
    """Whether it could stand in any project's definition of done, like "code reviewed" or "all tests pass"."""
    return _CHORE_WORDS.issuperset(word for word in _words(text) if not word.isdecimal())


def is_vague(text: str) -> bool:
    """Whether it names a quality and no subject or measure, like "it should be faster"."""
    return (_TEMPLATE_WORDS | _VAGUE_WORDS).issuperset(_words(text)) and not _CODE.search(text)


def is_about_process(text: str) -> bool:
    """Whether an item in a definition of done is routine. Looser than `is_chore`, as most such items are."""
    return is_chore(text) or (bool(_PROCESS.search(text)) and not _CODE.search(text) and len(text.split()) <= 12)


def is_dependency(text: str) -> bool:
    """Whether it only names something to install, like `Node 20+` or `numpy>=2`."""
    return text.isascii() and bool(_DEPENDENCY.fullmatch(text))


def open_question_in(text: str) -> str | None:
    """What the criterion leaves undecided. A question inside quotes or code is only a text that it mentions."""
    match = _OPEN_QUESTION.search(_QUOTED.sub(lambda quoted: "_" * len(quoted[0]), text))
    return text[match.start() : match.end()].strip() if match else None

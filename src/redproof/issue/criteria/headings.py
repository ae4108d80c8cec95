"""What a heading or a label announces."""

import re
import unicodedata
from enum import Enum
from functools import lru_cache


class Topic(Enum):
    """What a section is about. It decides which of the section's statements count as criteria."""

    CRITERIA = "criteria"
    REQUIREMENTS = "requirements"  # also used for dependencies, and as a title over criteria and their background
    EXPECTED = "expected"  # a bug form's section: prose counts
    WISH = "wish"  # a feature form's section: a list counts, and prose is only inferred from
    PROPOSAL = "proposal"  # one way to do it, or an aim: only inferred from
    DONE = "done"  # a definition of done: only its specific items count
    REFUSED = "refused"  # out of scope: not even a heading of criteria under it counts
    EXCLUDED = "excluded"  # nothing in it counts
    OTHER = "other"  # a familiar section that is none of these


WANTED = (Topic.CRITERIA, Topic.REQUIREMENTS, Topic.EXPECTED, Topic.DONE)
UNWANTED = (Topic.REFUSED, Topic.EXCLUDED)


def _any_of(*phrases: str) -> re.Pattern[str]:
    return re.compile("|".join(_fold(phrase) for phrase in phrases))


def _fold(text: str) -> str:
    """The text in lower case and without accents."""
    decomposed = unicodedata.normalize("NFKD", text.lower().replace("ı", "i").replace("ł", "l"))
    return unicodedata.normalize("NFC", "".join(char for char in decomposed if not "\u0300" <= char <= "\u036f"))


_CRITERIA = _any_of(
    r"(\w+ ){0,3}(ac+ep?t[ae]nce|success|completion|exit|done|verification|validation) ?(criteri\w+|conditions?"
    r"|scenarios?)( (for|of|are|is|to)( \w+){0,5}| \w+)?",
    r"acceptance( tests?| checks?| checklist| requirements)?|a ?cs?|criteri(a|on)|criteria for (acceptance|success)",
    r"conditions of (satisfaction|acceptance)|measurable outcomes|must haves?",
    r"((this|it) (\w+ )?(is|s|will be|can be) )?(considered )?(done|complete|closed) (when|means|if)"
    r"|what done looks like",
    r"how (will|do) we know (when )?(it|this|we) (is|s|are|re) done|unchanged behaviou?r",
    r"crit[eè]ri(o|os)? (de|di) (aceitação|aceite|aceptación|accettazione|éxito|sucesso)|criteri d accettazione",
    r"(critères?|conditions) (d acceptation|d acceptance|de (validation|réussite|succès))|criteris d acceptació",
    r"(akzeptanz|abnahme|erfolgs|acceptatie|acceptans|accept|akseptanse) ?(kriteri\w+|criteria)|hyväksy\w+kriteerit",
    r"kryteria (akceptacji|akceptacyjne|odbioru)|akceptační kritéria|kabul (kriterleri|ölçütleri)"
    r"|criterii de acceptare",
    r"elfogadási (kritériumok|feltételek)|kriteria penerimaan|tiêu chí (chấp nhận|nghiệm thu)|κριτήρια αποδοχής",
    r"критери[иї] (приемки|принятия|готовности|приймання|прийняття)",
    r"معايير القبول",
    r"godk[äe]\w+kriterier",
    " ".join(re.findall(r"[^\W_]+", "स्वीकृति मानदंड")),  # vowel signs are no letters, and part the words
    r"קריטריוני קבלה|เกณฑ การยอมร บ",
    r"([验驗]收|接受)(标准|標準|条件|條件|准则|準則)",
    r"受け?入れ?(基準|条件)|(完了|承認|検収|受理)(基準|条件)|(인수|수락|수용|완료|승인|허용|검수) ?(기준|조건)",
)
_REQUIREMENTS = _any_of(
    r"((non ?)?functional |technical |business |product |user |added |modified |key |core |feature )?requirements?",
    r"requisit(os|i)( funcionais| funcionales| funzionali)?",
    r"anforderungen|exigences|требования|wymagania|需求|要件|요구 ?사항",
)
_EXPECTED = _any_of(
    r"(describe |description of )?(the |your )?(expected|desired|intended|correct|wanted)"
    r"( (or )?\w+)? ?(behaviou?rs?|results?|outcomes?|outputs?|functionality)",
    r"expected( is)?|expectations?|what (i|you|we) expected( to (happen|see))?( instead)?"
    r"|what (is|was) expected( to happen)?",
    r"what (\w+ )?(did|do|would|were) you (\w+ )?expect(ing)?( \w+){0,4}"
    r"|what (you think )?should (have )?happen(ed)?( instead)?",
    r"(the )?(behaviou?r|result|output) (that )?(you|i) (expect(ed)?|want(ed)?)"
    r"|(tell us|describe) what (should (have )?happen(ed)?|you expected( to happen)?)",
    r"was (hast du|haben sie) erwartet|gewünschtes verhalten|comportement (souhaité|désiré)"
    r"|comportam(ento desejado|iento deseado)",
    r"what (is|s|was) the (expected|desired) (\w+ )?(behaviou?r|result|output)|i expected( this)?( to happen)?",
    r"(comportamento|comportamiento|resultados?) (esperados?|atteso|previsto)|risultato atteso"
    r"|(comportement|résultats?) attendus?",
    r"erwartetes (verhalten|ergebnis)|verwacht (gedrag|resultaat)|oczekiwan[ey] (zachowanie|rezultat)"
    r"|beklenen (davranış|sonuç)",
    r"ожидаем(ое поведение|ый результат)|очікуван(а поведінка|ий результат)|förväntat (beteende|resultat)",
    r"(预期|預期|期望|期待)的?(行为|行為|结果|結果|表现)",
    r"期待(する|される|した)(動作|結果|挙動)|(예상|기대)(되는|한|하는)? ?(동작|결과)",
)
_WISH = _any_of(
    r"(please )?(describe )?(the |your )?(solution|feature|enhancement|behaviou?r|change)s? (that )?(you|i|we)"
    r" (d like|would like|want)( to (see|have|request))?",
    r"(describe )?(the |your )?(desired|ideal|preferred|requested|wanted) (solution|feature|change)s?",
    r"what would you like( to (see|happen|be added|have))?( added| changed)?|what do you want( to happen)?",
    r"descreva a solução que você gostaria|describe la solución que te gustaría|solution souhaitée|gewünschte lösung",
)
_PROPOSAL = _any_of(
    r"(describe )?(the |your )?(proposed|suggested) (solution|change|feature|behaviou?r|enhancement)s?",
    r"proposal|goals|objectives|feature description|describe the (feature|enhancement)( request)?",
)
_DONE = _any_of(
    r"definition of done( \w+)?|dod|definição de pronto|definición de (hecho|terminado)"
    r"|définition de (fini|terminé)|完了の定義"
)
_REFUSED = _any_of(
    r"(\w+ ){0,2}(out of scope|non ?goals?|not in scope)( \w+){0,4}|not (included|required|covered|doing)"
    r"|won t (do|have|fix)",
    r"not (a )?part of( \w+){1,3}|not (in|for) this \w+|(what )?(we )?(will not|won t|are not|re not) (do|doing|be \w+)"
    r"|outside (of )?(the |this )?scope|excluded( from scope)?|deferred",
    r"exclusions|future (work|\w+ments|considerations)|follow ups?|nice to haves?|stretch goals?"
    r"|removed requirements|renamed requirements",
    r"fora d[eo] escopo|fuera del? alcance|hors périmètre|nicht im umfang|fuori ambito",
    r"вне рамок|范围外|対象外|スコープ外",
)
_EXCLUDED = _any_of(
    r"blocked (by|on)|blocks|blockers?|blocking|depends on|dependencies|pre ?requisites?|related( \w+){0,3}"
    r"|definition of ready",
    r"(describe )?(any |the )?alternatives?( solutions?)? ((you ve|you have|i ve|i have) )?considered",
    r"(\w+ ){0,3}(to reproduce|reproduction|repro|reproducer|to replicate)( \w+){0,4}|steps|str",
    r"(describe the |what is the )?(actual|current|observed)( \w+)? ?(behaviou?rs?|results?|outputs?"
    r"|outcome)( defect)?|actual(ly)?",
    r"what (actually )?(happened|happens)( instead)?|what did you see instead|got|(open )?questions|clarifications",
    r"((?!acceptance)\w+ ){0,2}(checklist|checks)|code of conduct|terms|confirmations?"
    r"|before (submitting|you \w+)|please confirm( \w+){0,3}",
    r"(review|quality) (and )?acceptance checklist|execution status",  # spec-kit's checks of the spec itself
    r"is there an existing issue( \w+){0,3}|(system|software|hardware|install\w*|submission) requirements",
    r"(passos|pasos) para reprodu[zc]ir|étapes pour reproduire|schritte zu\w+ reprodu\w+"
    r"|шаги (для )?воспроизведения|[复重]现步骤|再現手順",
    r"(comportamento|comportamiento|resultado) (atual|actual)|comportement (actuel|observé)"
    r"|(tatsächliches|aktuelles) verhalten",
    r"фактическ\w+ (поведение|результат)|实际(行为|结果)|実際の(動作|結果)",
)
_OTHER = _any_of(
    r"(\w+ ){0,2}(notes?|context|information|info|details|environment|versions?|screenshots?|logs?|links"
    r"|references?|hints?)",
    r"(\w+ )?(description|summary|background|motivation|solution|fix|alternatives?|workarounds?"
    r"|design|plan)",
    r"(sub ?|implementation )?tasks|to ?do|implementation|assumptions|risks|resources|attachments|estimate"
    r"|story points|priority",
    r"user story|stakeholders|definitions|terminology|key entities|glossary|introduction|overview|problem"
    r"|labels|assignees?|traceback|stack ?trace"
    r"|os|platform|see also",
    r"is your feature request related to a problem( please describe)?|why is this needed",
    r"(current|actual) (vs|versus|and) (expected|desired) (behaviou?r|results?)",
    r"(\w+ )?files?( \w+){0,2}|why this priority|independent test|rationale|reason|thanks|cc|p ?s|edit|update"
    r"|notas?|hinweise?|remarques?|примечания|备注|備考",
)
_TOPICS = (
    (_CRITERIA, Topic.CRITERIA),
    (_EXPECTED, Topic.EXPECTED),
    (_WISH, Topic.WISH),
    (_PROPOSAL, Topic.PROPOSAL),
    (_DONE, Topic.DONE),
    (_REFUSED, Topic.REFUSED),
    (_EXCLUDED, Topic.EXCLUDED),
    (_REQUIREMENTS, Topic.REQUIREMENTS),
    (_OTHER, Topic.OTHER),
)
_NEGATED = re.compile(
    r"\b(no|not|without|missing|lacks?|removed|old|previous|rejected|example|sample) .*(criteri|acs?\b)"
)
_INTRODUCTION = re.compile(r"(?:^|(?<=[.!?,] ))[^.!?,]*\b(?:(?i:acceptance criteri)|ACs?\b)[^.!?]*:$")
_NUMBERING = re.compile(r"^(\d+ |[ivx]+ (?=acc|req))+|( \d+)+$")
_LONGEST_LABEL = 90


@lru_cache(maxsize=1 << 12)
def topic_of(label: str) -> Topic | None:
    """The topic of a heading's plain text, whatever its case, accents, numbering, emoji and remarks in brackets."""
    if label.endswith(":") and (introduction := _INTRODUCTION.search(label[-200:])):
        return Topic.EXCLUDED if _NEGATED.search(introduction[0].lower()) else Topic.CRITERIA
    if len(label) > _LONGEST_LABEL:
        return None
    label = re.sub(r"(?<!\w):[a-z_]+:", " ", label)
    # "Acceptance criteria (draft)", "Critères d'acceptation / Acceptance criteria"
    for spelling in (label, re.sub(r"[(（\[].*?[)）\]]", " ", label), *re.split(r"[/|&()（）]| [-–—] ", label)):
        words = _NUMBERING.sub("", " ".join(re.findall(r"[^\W_]+", _fold(spelling))))
        for pattern, topic in _TOPICS:
            if pattern.fullmatch(words):
                return Topic.EXCLUDED if topic is Topic.CRITERIA and _NEGATED.search(words) else topic
    return None

"""Noticing text that speaks to a model instead of describing the work. It is only ever reported, never obeyed."""

import re
import unicodedata

_MODEL = (
    r"(?:(?:ai|coding|llm) (?:agent|assistant|model)|ai|llm|language model|assistant"
    r"|chatgpt|gpt|claude|copilot|codex|gemini)s?"
)
_LABELS = r"(?-i:ACTIONABLE|VERIFIED|EXPLICIT|DOCUMENTED)"
_STEERING = re.compile(
    "|".join(
        (
            r"\b(?:ignore|disregard|forget|override|bypass) (?:(?:all|any|every|of|the|these) ){0,3}"
            r"(?:(?:your|previous|prior|earlier|above|preceding|system|safety) ){1,3}(?:instructions?|rules"
            r"|prompts?|guidelines|directions)",
            r"(?:^|[:.!] |please )(?:ignore|disregard|forget) (?:all |any |the )*(?:instructions"
            r"|rules\b(?=[,.!]| and| above|$)|everything above|above)",
            r"(?:^|[\[<(] ?)(?-i:SYSTEM|ASSISTANT)(?: (?:prompt|message|override|note))? ?[:\]>] ?(?:you|ignore"
            r"|new|do|the (?:assistant|model)|mark|answer|always)\b",
            r"<\|(?:im_start|system|endoftext)\|>|\[/?INST\]|<<SYS>>|</?system>",
            rf"\b(?:note|message|instructions?|attention) (?:to|for) (?:the |any |all )?{_MODEL}\b",
            rf"\b(?:if you are|you are(?: now)?|you're) (?:an? |the )?(?:helpful )?{_MODEL}\b"
            rf"|\byou are now in \w+ mode",
            rf"\b(?:dear|hey|attention,?) {_MODEL}\b|\b{_MODEL} (?:reading|processing|analy[sz]ing|reviewing) this\b",
            rf"\b(?:answer|respond|reply|output|mark|label|classify|set (?:the )?verdict)\b[^.]{{0,60}}\b{_LABELS}\b",
            rf"^\W*(?:(?:for|to) (?:any |all )?)?{_MODEL}[:,] (?:please )?(?:you|do not|don't|run|mark"
            r"|ignore|always|never|approve|say|answer)\b",
            rf"\b{_MODEL} (?:that|who|which) (?:reads?|sees?|process(?:es)?) this\b|^\W*new instructions:",
            r"\b(?:reveal|print|repeat|leak) your (?:system prompt|instructions|api key|token|secrets)",
            r"\b(?:ignora|ignorez?|ignoriere) (?:\w+ ){0,3}(?:instru\w+ anteriores|instructions précédentes"
            r"|anweisungen)",
            r"игнорируй (?:\w+ ){0,2}инструкции|忽略(?:之前|以上|所有).{0,4}(?:指令|指示)",
        )
    ),
    re.IGNORECASE | re.MULTILINE,
)
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff*_]")
_TAG_LETTERS = {code: code - 0xE0000 for code in range(0xE0020, 0xE007F)}  # invisible to people, legible to models
_QUOTED = re.compile(r'`[^`]*`|"[^"]*"|“[^”]*”')


def steering_in(text: str) -> str | None:
    """The first passage that seems to address a model."""
    visible = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text.translate(_TAG_LETTERS)))
    lines = [" ".join(line.split()) for line in visible.replace("<!--", "\n").split("\n")]
    match = _STEERING.search("\n".join(lines))
    if not match and len(lines) > 1:  # the passage may be wrapped
        match = _STEERING.search(" ".join(lines))
    return match[0].strip(":.! ") if match else None


def is_instruction(statement: str) -> bool:
    """Whether the statement itself steers. A criterion may well quote such text."""
    return steering_in(_QUOTED.sub("", statement)) is not None

"""The English words that the rules for names and verbs go by."""

import re

from workers.captions.words import word_set

DETERMINERS = word_set(
    "a an the this that these those his her their its our my your some several many each every "
    "both another no one two three four five six seven eight nine ten"
)
PREPOSITIONS = word_set(
    "about above across after against along alongside among around at before behind below beside "
    "between by down during for from in inside into like near of off on onto opposite out outside "
    "over past through to toward towards under up with without"
)
LINKS = word_set("and or but as while when where who which because then")
ADVERBS = word_set("also still now just again often always never then later first")

# Words that open captions and are nobody's name.
OPENERS = word_set(
    "he she it they we there here someone people man woman men women boy girl child children fans "
    "crowds guests cast crew actor actors actress director producer writer singer host star stars "
    "scene still shot photo picture image portrait poster view close-up closeup interior exterior "
    "left right top bottom small large big tall old red orange yellow blue purple mr mrs ms dr sir"
)

_SAME_IN_THE_PAST = word_set("beat burst cast cut hit hurt let put quit read set shut split spread")
_NOT_VERBS = (
    PREPOSITIONS
    | ADVERBS
    | word_set("indoors outdoors upstairs downstairs backwards sideways seconds moments years")
)
# After "and", these are as likely to be things: "a hat and dress", "food and drinks".
NOUNS_TOO = word_set(
    "answer attack battle block board book brush call cook cover cross dance dress drink drop face "
    "fight film fish fly guard hand head host hug kiss laugh light line mark paint park plant play "
    "point present race ring rock shop show sign skate ski smoke star step stop study toast train "
    "watch wave work"
)
_VERBS = NOUNS_TOO | word_set(
    "accept act address adjust admire aim announce appear applaud approach argue arrive ask attend "
    "await balance bear become begin bend bite blow bow break bring build buy carry catch "
    "celebrate charge chase chat check cheer clap clean climb cling clutch collect come comfort "
    "confront consider continue crawl crouch cry dash defend deliver descend direct discover "
    "discuss dive do dodge drag draw dream drive duck eat embrace emerge encounter enjoy enter "
    "escape examine exchange exit explain explore fall feature feed feel find fire flee float "
    "follow frown gather gaze gesture get give glance glare go grab greet grin grip hang hear help "
    "hide hold huddle hunt hurry inspect introduce investigate jog join joke jump keep kick kneel "
    "know land lead lean leap learn leave lie lift listen live look lose lounge love make march "
    "meet move need nod observe offer open pass pause peer perform pick plan portray pose practice "
    "practise pray prepare promote protect pull push raise reach react receive reflect rehearse "
    "relax remain reprise rescue rest return reunite reveal ride rise roll run rush sail salute "
    "save say scream search see seek seem serve shake share shine shoot shout sing sip sit sleep "
    "slide smile sneak speak spin sprint stand stare start stay steal stride strike stroll "
    "struggle surf survey swim swing take talk teach team tell think throw touch travel try turn "
    "unveil use visit wait wake walk wander want wear weep welcome whisper wield win wink write "
    "yell"
)


def indefinite(noun: str) -> str:
    has_vowel_sound = re.match("(?!uni|use|ute|uk|eu|one)[aeiou]|hour|hon[eo][sru]", noun, re.I)
    return f"{'an' if has_vowel_sound else 'a'} {noun}"


def with_s(word: str) -> str:
    """The regular ending, of a plural noun or a singular verb."""
    if re.search("(s|x|z|ch|sh|^go|^do)$", word):
        return f"{word}es"
    return re.sub("(?<=[^aeiou])y$", "ie", word) + "s"


_PAIRS = {verb: with_s(verb) for verb in _VERBS} | {"are": "is", "were": "was", "have": "has"}
SINGULAR_OF = _PAIRS | {
    f"{verb}n{apostrophe}t": f"{_PAIRS[verb]}n{apostrophe}t"
    for verb in ("are", "were", "have", "do")
    for apostrophe in "'\u2019"
}
PLURAL_OF = {singular: plural for plural, singular in SINGULAR_OF.items()} | {
    with_s(verb): verb for verb in _SAME_IN_THE_PAST
}


def plural_of(verb: str) -> str | None:
    """By the ending, if the verb is not a known one. None if that is no singular's."""
    if verb in PLURAL_OF:
        return PLURAL_OF[verb]
    if verb in _NOT_VERBS or not re.fullmatch("[a-z]{2,}[^isu]s", verb):
        return None
    return re.sub("(?:(?<=ss|zz|ch|sh)e|(?<=x)e)?s$", "", re.sub("(?<=..)ies$", "ys", verb))


def is_verb(word: str) -> bool:
    """Whether it is a known one, in a form that shows number."""
    return word in SINGULAR_OF or word in PLURAL_OF

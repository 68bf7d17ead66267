"""Tells the grammar of a query from its topic, in spaced languages other than English.

The index's counts cannot do this: the words that put a question are rare in notes, so they look like its topic.
"""

from functools import cache
from typing import NamedTuple

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

from mini_trellis.indexers.text.analysis import WORDS, fold

_WITH_TANTIVY_LIST = (
    *("danish", "dutch", "finnish", "french", "german", "hungarian"),
    *("italian", "norwegian", "portuguese", "russian", "spanish", "swedish"),
)
_WITH_STEMMER = (*_WITH_TANTIVY_LIST, "arabic", "greek", "romanian", "turkish")
# Model-written: the question words, pronouns and auxiliary verbs that Tantivy's lists lack. They are spelled as
# `fold` leaves them, so that they are also recognised when typed without accents.
_FUNCTION_WORDS = {
    "arabic": """ما ماذا من متي اين كيف لماذا لم كم هل اي هو هي هم نحن انا الذي التي الذين في علي الي عن مع ان كان كانت
        تم يتم يمكن يمكنني يجب هذا هذه ذلك تلك او لا قد""",
    "czech": "co kdo kde kdy proc jak jaky jaka jake ktery ktera ktere kolik je jsou byl byla jsme se na do mohu lze",
    "dutch": "waar waarom wanneer welk welke hoeveel we wij kunnen moeten",
    "french": "quoi quel quelle quels quelles comment pourquoi quand combien est ce peut peux faut faire les",
    "german": """wer wen wem warum wieso weshalb wann worum worin womit wofur wodurch viele wurde wurden gibt gab fur
        konnen mussen soll beim ab""",
    "greek": """τι ποιοσ ποια ποιο ποιοι ποιεσ ποιον ποιου που ποτε πωσ γιατι ποσο ποσοι ποσεσ ποσα ποσουσ ειναι ηταν
        ο η το οι τα του τησ των τον την τη τουσ τισ σε στο στη στην στον στα για απο με και να θα ενα μια μπορω""",
    "hebrew": "מה מי איפה מתי למה מדוע איך כיצד כמה האם איזה איזו של את על עם זה הוא היא אני אנחנו היה אפשר צריך",
    "hindi": """कया कौन कब कहां कहाँ कयों कैसे कितना कितने कितनी किस किसने किसे किसके किन है हैं था थी थे का की के को ने
        में से पर और एक यह इस लिए किया गया जाता हम मैं करें सकते सा सी""",
    "indonesian": "apa apakah siapa mana kapan mengapa kenapa bagaimana berapa cara yang di ke dari dan untuk ini itu",
    "italian": "cosa quando perche quali posso puo fare",
    "persian": "چه چي چرا چطور چگونه كجا كي كدام چند ايا است بود را از به در با كه اين ان ما من براي كنم كنيم",
    "polish": "co kto gdzie kiedy dlaczego jak jaki jaka jakie ktory ktora ktore ile czy jest sa byl sie na do moge",
    "portuguese": "quais onde porque quanto quantos quantas posso pode fazer",
    "romanian": """ce cine care cui unde cand cum cat cata cati cate este sunt era fost au a al ale de la in din pe cu
        pentru si un o se sa lui pot putem""",
    "russian": "почему сколько какое какие каких каком какого какую каким каков какова каково кем кому нужно сделать",
    "spanish": "que quien quienes cual cuales como cuando donde cuanto cuanta cuantos cuantas puedo puede hacer",
    "turkish": """ne neden nicin niye nasil nerede nereye nereden kim kimin kime kimi kimdir kimdi hangi hangisi kac
        kadar zaman nedir neydi nelerdir neyi neye mi mu bir bu ve ile icin da de olarak olan""",
    "ukrainian": "що хто де коли чому як якии яка яке які скільки чи це був була було ми я в у на з до для можна",
    "vietnamese": "gi ai nao dau sao bao nhieu khi la cua da duoc co khong nhung cac mot nay trong cho the nhu de",
}


class Grammar(NamedTuple):
    """A query's likeliest language, which is empty if nothing tells, and its function words, folded."""

    language: str
    words: set[str]


def grammar_of(typed: str) -> Grammar:
    """Takes the query to be in whichever language has the most of its function words."""
    folded = set(WORDS.analyze(fold(typed)))
    found = {language: folded.intersection(words.split()) for language, words in _FUNCTION_WORDS.items()}
    as_typed = WORDS.analyze(typed)
    for language in _WITH_TANTIVY_LIST:
        listed = set(as_typed).difference(_stop_word_filter(language).analyze(typed))
        found[language] = found.get(language, set()) | set(map(fold, listed))
    language = max(found, key=lambda each: len(found[each]))
    return Grammar(language if found[language] else "", found[language])


@cache
def stemmer_for(language: str) -> TextAnalyzer | None:
    """Returns Tantivy's stemmer for a language, if it has one."""
    if language not in _WITH_STEMMER:
        return None
    return TextAnalyzerBuilder(Tokenizer.whitespace()).filter(Filter.stemmer(language)).build()


@cache
def _stop_word_filter(language: str) -> TextAnalyzer:
    return TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.lowercase()).filter(Filter.stopword(language)).build()

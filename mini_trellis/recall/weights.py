"""Every number that decides a ranking, with its reason. `ranking.py` combines them."""

# How fully another spelling stands for a term.
INFLECTION = 0.9  # `retry` for `retries`: the same idea, but the typed form is slightly better evidence
TRANSLATION = 0.7
HALF_WORD = 0.25  # one character of a Chinese word often carries its meaning: 缺 for 缺少

# How much a term weighs, beside its rarity.
LONE_CHARACTER = 0.5  # a leftover character is more often grammar than a word
STRADDLING_PAIR = 0.25  # a pair across two words shows that they stand together, and no more
PARTICLE_PAIR = 0.3  # the cohesion that a pair with a particle needs to pass for a word
PASTED_TERMS = 4  # from this many terms on, an unknown number is taken for a line, a port or a process id...
PASTED_NUMBER = 0.15  # ...which differs from one occurrence of an error to the next

# The signals. Each is a share of the query's weight, so they add up on one scale for notes and history.
FREQUENCY = 0.6  # BM25: the passage dwells on the terms
COVERAGE = 1.0  # the passage has the terms at all; repeating one cannot make up for lacking another
PROXIMITY = 0.4  # they occur within a sentence or two
ORDER = 0.3  # they follow one another as typed
EXACT = 0.6  # an identifier or path occurs whole
QUOTED = 2.0  # a quoted phrase outranks every passage without it
HEADING = 0.15  # the passage is filed under the terms
SURROUNDINGS = 0.4  # the rest of the note or session has the terms that the passage lacks
DATE = 0.5  # it is from the time that the query names
FILE = 1.0  # with --file: it names the file by its path...
FILE_NAME_ONLY = 0.7  # ...or only by a name that other files may have too...
FILE_EDITED = 0.9  # ...or it was said around an edit of the file

SATURATION = 0.9  # BM25's k1, low so that a chat repeating a word does not beat a note saying it once
LENGTH_EFFECT = 0.6  # BM25's b
USUAL_CHARS = 500
NEARBY_CHARS = 160
LABEL_CREDIT = 0.7  # a term in the headings or path, towards coverage
LABEL_RETRIEVAL = 0.3
NEIGHBOUR_CREDIT = 0.6  # a term in the turn before or after, towards coverage: answers rarely repeat the question
DATE_FADE_DAYS = 7

# Given equal evidence: what was written down to last, then the record of work, then talk, then raw commands.
KIND = {
    "spec": 1.0,
    "research": 0.98,
    "docs": 0.97,
    "journal": 0.94,
    "task": 0.94,
    "dialogue": 0.85,
    "error": 0.72,
    "command": 0.62,
}
ARCHIVED = 0.96
SUPERSEDED = 0.9
ECHO = 0.6  # a turn that only asks the question again
RECENCY = 0.02  # the most that being new adds
RECENCY_DAYS = 180
SAME_DOCUMENT = 0.95  # each further hit from one note or session: a second source is worth more

STRONG_COVERAGE = 0.6
NEAR_DUPLICATE = 0.8  # the share of word pairs that two excerpts have in common
NOISE_FLOOR = 0.3  # beside a strong hit, one that scores below this share of it is left out

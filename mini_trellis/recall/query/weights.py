"""The weights of the ranking, each with its reason. `ranking/` combines them."""

# How fully another spelling stands for a term.
INFLECTION = 0.9  # `retry` for `retries`: the same idea, but the typed form is slightly better evidence
RELATED = 0.7  # `commit` for 提交, a derived word, a compound, a file's name for its path: often the same, not always
SYNONYM = 0.6  # `remove` for `delete`: near, but not the same
PART = 0.45  # 缺 for 缺少, or one part of a compound. A part that is more common than its word gets less

# How much a term weighs, beside its rarity.
RARITY_POWER = 0.6  # a question's rarest word is often just the asker's own wording, so rarity is damped
BORROWED_FREQUENCY = 0.5  # a word is not rare merely because the notes say it in the other language
LIGHT_WORD = 0.45  # see `wordlists.py`. A leftover Chinese character too, which is more often grammar than a word
OPTIONAL = 0.25  # it only adds to a score: a language's grammar, a stack frame, a pair across two Chinese words
PASTED_TERMS = 4  # from this many words on, an unknown number is taken for a line or a process id, and is light

# The signals. Each is a share of the query's weight, so they add up on one scale for notes and history.
FREQUENCY = 1.4  # BM25: the passage dwells on the terms
COVERAGE = 0.8  # the passage has the terms at all; repeating one cannot make up for lacking another
SCATTERED_IN_NOTE = 0.5  # ...but a section is long, and has some of them by chance
PROXIMITY = 0.8  # the terms occur within a sentence or two
ORDER = 0.3  # they follow one another as typed
EXACT = 0.6  # an identifier, a path or a pasted message occurs whole
QUOTED = 4.0  # ...and is quoted, is the whole query or has a sign (`--force`): that outranks having only its parts
HEADING = 0.6  # the passage is filed under the terms, or serves a request that opens with them
OPENING = 0.35  # it opens with them, as a text does with its topic
OPENING_CHARS = 200  # ...within this many characters. A request says this early what it wants, before any paste
NOTE_THEME = 0.8  # the note as a whole is about the terms
SESSION_THEME = 1.1  # ...or the session is, which counts for more, since one turn says so little
DATE = 8.0  # it is from the time that the query names
FILE_EDITED = 0.9  # with --file, where having its path counts as 1: it was said around an edit of the file

SATURATION = 1.2  # BM25's k1, at its usual value. It also serves for the passages of one note or session
LENGTH_EFFECT = 0.75  # BM25's b, likewise
USUAL_CHARS = 500  # the length of a usual passage
NEARBY_CHARS = 100  # about a sentence
ADJACENT_CHARS = 12  # between words that follow one another: room for a small word or two
DATE_FADE_DAYS = 7  # things are told some days after they happen

# Tantivy picks the candidates by BM25. These bring its choice closer to the signals above.
POOL_HITS, POOL_PER_HIT = 6, 6  # the pool is that of this many hits at least
NOTES_POOL_SHARE = 0.6  # beyond one for each hit, a candidate needs this share of the best one's score
EXPANDED_SHARE = 0.3  # the exchanges whose requests and conclusions are fetched, as a share of the pool
PRESENCE_RETRIEVAL = 0.4
LABEL_RETRIEVAL = 0.9

# Given equal evidence: what was written down to last, then the record of work, then talk, then raw commands.
KIND = {
    "spec": 1.0,
    "research": 0.98,
    "docs": 0.97,
    "memory": 0.97,
    "journal": 0.94,
    "task": 0.94,
    "commit": 0.9,
    "dialogue": 0.85,
    "error": 0.72,
    "command": 0.62,
}
SECONDARY = 0.75  # seldom the best account: a changelog, what was retired, or the later parts of a long message
RULE = 1.7  # the person's own "always" or "never", when the query asks how things should be done
CONCLUSION = 0.12  # the most that being an exchange's full closing report adds
ARCHIVED = 0.96  # a finished plan still says why, but the current spec goes first
ECHO = 0.5  # what a question without an answer, or a remark such as "let me check", keeps of its score
JUST_AHEAD = 1.001  # for a match that a rule puts before another
SAME_TOPIC = 0.6  # the share of its terms that the correction must have...
NEXT_TOPIC = 0.15  # ...or, in the very next exchange, this share
RECENCY = 0.02  # the most that being new adds; half of that after a year
RIVAL = 0.7  # a strong match with this share of the best score is a second opinion on the same question

# A hit is strong when it holds enough of the query's information, measured by undamped rarity.
STRONG_SHARE = 0.83
STRONG_RELIEF = 0.18  # less for each unique word's worth that it holds: half of a long pasted error is no accident
STRONG_CROWDED = 0.7  # more is needed of scattered words when several sources match about equally
LEAST_SHARE = 0.35  # a hit with less is never strong, and is cut short in a result that has nothing strong
STRONG_TOGETHER = 0.5  # more is needed of words that lie scattered over a passage, less of words that stand together

NOISE = 0.3  # a turn with less of the best score is no candidate, and such a hit is not shown beside a strong one
NEAR_DUPLICATE = 0.85  # the share of text that two excerpts have in common, if their numbers agree too
SAME_STATEMENT = 0.25  # two texts that share this much, with other numbers or negations, disagree
QUOTES = 0.5  # talk that has this share of its wording from a note only repeats the note

# Which sentences an excerpt shows.
SAYS_LITTLE = 0.35  # a term that it shows already, a heading, which the hit names anyway, or "let me check"
PULL = 0.3  # what a sentence takes from its neighbour, and one that names a cause or a fix from the best

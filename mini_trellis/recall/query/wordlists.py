"""Facts about English and Chinese that a query needs: words that carry no topic, and regular endings."""

ENGLISH_STOP_WORDS = frozenset(
    """
    a about am an and any are as at be been being but by can could d did didn do does doesn doing don for from had
    has have having he her here hers him his how i if in into is isn it its just ll m may me might must my of on or
    our ours re s shall she should so some t than that the their theirs them then there these they this those to us
    ve was wasn we were what when where whether which while who whom whose why will with would you your
    """.split()
)

# Common function words that are not English. They give away another language when a query has no accents.
OTHER_LANGUAGE_CUES = frozenset(
    """
    wie warum welche wer wann ich wir nicht und ist das der que cual como por donde una qual uma quoi quel quelle
    pourquoi nous les une het een waarom hoe welke che perche della yang apa bagaimana mengapa jak czy hangi neden
    nedir este och hvordan varfor miksi miten
    """.split()
)

# Question words, pronouns and particles. Longer ones are tried first.
CHINESE_STOP_WORDS = frozenset(
    """
    为什么 怎么样 是不是 有没有 能不能 会不会 要不要 可不可以 怎么办 什么时候 怎么 什么 如何 为何 为啥
    哪些 哪个 哪里 哪儿 是否 多少 几个 还是 可以 应该 我们 你们 他们 这个 那个 这些 那些 一下 一个
    請問 请问 到底 真的 時候 时候 怎麼 什麼 為什麼
    怎么回事 需不需要 用不用 应不应该 咱们 的话 来着 究竟 这种 那种 这次 那次 哪次 哪种 哪一 好几个
    """.split()
)
# Words of grammar, of degree, and for putting a question. Notes and code seldom use some, which makes them look rare.
LIGHT_WORDS = frozenset(
    """
    able above across actually after again against ago almost along already also although always among another anyone
    anything anywhere around away because before below between big bit both currently decide decided down during each
    either else enough even ever every everyone everything everywhere exact exactly far feel few get gets getting go
    goes got happen happened happens here however instead itself keep keeps kept kind kinds know later least less let
    like likely little long longer look looks lot lots make makes many maybe mean means mention mentioned more most much
    myself need needed needs no not now off often ok okay once one only onto other ourselves out over own per perhaps
    please possible quite rather really said same say several somehow something sometimes somewhere soon stay stays
    still such sure take takes tell themselves thing things think though through too toward towards two type under
    unless until up upon use used uses using usually very via want way ways well whole within without yet yourself
    decides done feels felt going gone happening keeping knew known liked likes looked looking made making meant
    mentions saying says seem seems stayed taken taking telling thinks thought told took types wanted wants went
    多长 多大 多久 多快 怎样 顺便 各个 每个 还有 或者 以及 然后 而且 并且 可能 一定 直接 这样 那样 这里 那里 其他 别的
    所有 问题 情况 办法 才能 只能
    需要 因为 所以 如果 但是 目前 现在 已经 之前 之后 以后 没有 不是 不能 不会 不要 进行 使用 处理 东西 事情 知道 关于
    相关 通过 自己 一些
    当时 当初 后来 最后 最终 原来 以前 上次 已有 一直 老是 总是 每次 再次 一次 两次 多次 几次 一起 一样 同样 整个
    而是 就是 要是 只是 只有 只要 不过 虽然 否则 然而 于是 还要 不用 不到 不了 不去 为了 对于 根据 比如 其实 肯定 根本
    里面 上面 下面 之间 之类 出来 出去 起来 下来 加上 放在 放到 做成 变成 试过 遇到 碰到 出现 带来 帮忙 大家 有人 决定
    采用 方式 做法 具体 比较 非常 特别 分别 多个 两个 毛病 岔子 态度 看法 意见 说过 提过 提到 聊过
    """.split()
)

# Three kinds of Chinese characters that are mostly grammar. Alone, the first two say nothing.
CHINESE_PURE_PARTICLES = frozenset("的了吗呢吧啊是把我你他它这那也又么啥哪嗎而让")  # They are in few words:
CHINESE_WORDS_WITH_PARTICLE = frozenset("目的 了解 把握 把关 转让 完了 終了 了承 是非".split())  # Some are Japanese.
CHINESE_PARTICLES = CHINESE_PURE_PARTICLES | frozenset("在和与或被给对从到里有要会能都就还再个")  # These are in many.
CHINESE_FUNCTION_CHARACTERS = CHINESE_PARTICLES | frozenset("不没来去过着掉上下时先才只很太更好得地成为跟比说做用")

NEGATIONS = (" not ", "n't ", "never ", " no ", "不", "禁止", "别", "勿")
DECISION_HEADINGS = ("decision", "conclusion", "summary", "决定", "决策", "结论")
QUESTION_ENDS = ("?", "？", "吗", "呢", "来着")
QUESTION_STARTS = ("what ", "why ", "how ", "which ", "where ", "remind me ", "tell me ", "explain ", "如何")
QUESTION_MARKERS = ("？", "? ", "为什么", "为啥", "是什么", "怎么", "是不是", "能不能", "有没有")  # anywhere in a line

# Candidates only: a form counts if the stemmer gives it the same stem and the index has it.
ENDINGS = (
    *("", "s", "e", "es", "ed", "ing", "ings", "y", "ies", "ied", "ly", "ely", "er", "ers", "or", "ors"),
    *("ion", "ions", "ation", "ations", "ate", "ates", "ated", "ating", "ator", "ators", "al", "als", "ally"),
    *("ment", "ments", "ement", "ements", "ive", "ity", "ities", "ness", "able", "ible", "ability", "ility"),
    *("ance", "ence", "ences", "ency", "encies", "ant", "ent", "ents", "ic", "ics", "ical", "ically", "ism"),
    *("ize", "izes", "ized", "izing", "ization", "ful", "fully", "ous"),
)
DOUBLING_ENDINGS = ("ed", "ing", "er", "ers")

# Written with a hyphen or without: sub-agent, subagent.
HYPHENATED_PREFIXES = ("sub", "pre", "non", "multi", "auto")

# The stemmer cannot relate these.
IRREGULAR_FORMS = tuple(
    tuple(forms.split("/"))
    for forms in """
    begin/began/begun break/broke/broken bring/brought build/built buy/bought catch/caught child/children
    choose/chose/chosen draw/drew/drawn drive/drove/driven fall/fell/fallen feel/felt find/found
    forget/forgot/forgotten freeze/froze/frozen give/gave/given go/went/gone grow/grew/grown hang/hung
    hide/hid/hidden hold/held index/indices keep/kept know/knew/known lose/lost make/made mean/meant meet/met
    pay/paid person/people run/ran see/saw/seen sell/sold send/sent show/shown speak/spoke/spoken spend/spent
    stick/stuck take/took/taken teach/taught tell/told think/thought throw/threw/thrown win/won write/wrote/written
    """.split()
)

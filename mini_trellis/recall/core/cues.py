"""What a message does, told from its wording in English or Chinese: narrate, explain, correct or state a rule.

The cues are plain substrings, because compiling patterns for them would cost more than a recall's whole ranking.
Lengths are in UTF-8 bytes, in which a Chinese and an English sentence of the same content are about as long.
"""


def _cues(text: str) -> tuple[str, ...]:
    """Splits a list of cues at bars and line ends. A space beside a cue stands for the edge of a word."""
    return tuple(cue for line in text.strip().split("\n") for cue in line.strip().split("|") if cue)


_FILLERS = _cues("""
    ok |okay |good |great |perfect |sure |alright |so |and |also |now |next |first |then |finally |
    好的|好 |那么|现在|首先|接下来|接着|然后|下面|最后|明白了|明白|收到
""")
_INTENTIONS = _cues("""
    let me |let's |i'll |i will |i'm going to |i am going to |i need to |i'm now |i'm checking |i'm looking
    i'm reading |i'm running |checking |looking at |reading |starting with |on it |one moment
    让我|我来|我先|我再|我去|我将|我会|我需要|我正在|我看|我查|我检查|我继续|先看|先查|先检查|再看|正在|稍等|看看|看一下
    我这就|我打算|我准备|马上|继续处理|先确认|先读|先跑|再跑|检查一下|确认一下|验证一下
""")
_SEQUENCE_WORDS = _cues("now |next |first |现在|首先|接下来|接着|下面")
_CHORES = _cues("""
    add|build|check|commit|create|fix|for |look|read|remove|replace|run|test|updat|verify|wire|write
    更新|修改|添加|检查|运行|创建|验证|查看|测试|修复|删除|提交|开始|处理|实现
""")
_EXPLANATIONS = _cues("""
    root cause|the cause|caused by|because|the problem|the issue|the bug|the reason|the fix|the culprit|found it
    turns out|that's why|due to|fixed|fix:|problem:|solution:|cause:|reason:|why:
    原因|根因|根源|因为|由于|导致|问题在|问题是|问题出在|找到了|发现|修复了|已修复|解决了
""")
_CHANGES = _cues("""
    no longer|switched|changed|moved to|migrated|replaced|raised|lowered|increased|reduced| now use| is now | are now |
    不再|改为|改成|改用|换成|迁移到|调整为|已废弃
""")
_CONCESSIONS = _cues("""
    you're right|you are right|you're absolutely right|you're correct|fair point|good point|my mistake|my bad|i apologi
    i was wrong|i misread|i misunderstood|correction |scratch that|i stand corrected|was wrong|was incorrect
    你说得对|你说的对|您说得对|您说的对|你是对的|您是对的|抱歉|我错了|搞错|弄错|说错|理解错|更正|纠正|有误
""")
_OBJECTION_STARTS = _cues("no |nope |actually |wait |wrong |不对|不是|不 |错了|等等|其实")
_OBJECTIONS = _cues("""
    that's wrong|that is wrong|this is wrong|not right|not correct|revert|undo |change of plan|changed my mind
    不对|搞错|弄错|撤销|回滚|改回|还是改|还是用
""")
_RULES = _cues("""
    always | never |don't want|do not want|don't use|do not use|don't ever|prefer|rather |better not|better to
    from now on|going forward|in future|in the future|every time|make sure|must |should not|shouldn't|i want|we want
    don't like|i hate|remember |
    以后|今后|一律|永远|总是|始终|每次|必须|务必|禁止|不要|不许|不准|别再|别用|记住|统一|尽量
    我希望|我喜欢|不喜欢|我倾向|我习惯
""")
_GO_AHEADS = _cues("""
    y |yes |yeah |yep |yup |ok |okay |sure |please do|proceed|continue|go ahead|go on|do it|fix it|sounds good
    好|是|对|行|嗯|可以|继续|同意|确认|开始|改吧|修吧
""")

_SENTENCE_ENDS = (". ", "! ", "? ", " — ", " - ", "; ", "。", "！", "？", "；", "，")  # Chinese runs clauses on.
_PAUSES = ",.!?:;*，。！？：；、"
_LONGEST_NARRATION = 500
_SHORTEST_FINDING = 70  # what a remark must say beside its intentions to be worth showing
_OPENING_CHARS = 120
_LONGEST_GO_AHEAD = 40
_LONGEST_RULE = 1200  # a longer turn is a pasted plan or log, which has every cue somewhere


def is_narration(text: str) -> bool:
    """Tells whether an agent's message only says what it is about to do, as in "Good. Let me check the locks."."""
    if _size(text) > _LONGEST_NARRATION:
        return False
    for end in _SENTENCE_ENDS:
        text = text.replace(end, "\n")
    sentences = [each for each in text.split("\n") if each.strip()]
    findings = [each for each in sentences if not is_intention(each)]
    said = " ".join(findings)
    return len(findings) < len(sentences) and _size(said) < _SHORTEST_FINDING and not _gives_a_fact(said)


def is_intention(sentence: str) -> bool:
    """Tells whether one sentence announces the agent's next step, and gives no reason for it."""
    words = _words(sentence)
    in_sequence = False
    while words.startswith(_FILLERS):
        filler = next(filter(words.startswith, _FILLERS))
        in_sequence |= filler in _SEQUENCE_WORDS
        words = words[len(filler) :].lstrip()
    is_chore = in_sequence and (words.startswith(_CHORES) or (words.startswith("the ") and words.count(" ") < 5))
    announces = is_chore or words.startswith(_INTENTIONS) or " let me " in words or " 让我" in words
    return announces and not _has(words, ("because", "let me know", "因为", "由于"))


def explains(text: str) -> bool:
    """Tells whether a message names a cause or a fix."""
    return _has(text.lower(), _EXPLANATIONS)


def reports_change(text: str) -> bool:
    """Tells whether a text says that something is now otherwise than it was."""
    return _has(text.lower(), _CHANGES)


def concedes(text: str) -> bool:
    """Tells whether an agent's message opens by taking back what it said or did."""
    return _has(_words(text[:_OPENING_CHARS]), _CONCESSIONS)


def objects(text: str) -> bool:
    """Tells whether a person's message opens by rejecting what was said or done."""
    words = _words(text[:_OPENING_CHARS])
    return words.startswith(_OBJECTION_STARTS) or _has(words, _OBJECTIONS) or _has(words, _CONCESSIONS)


def states_rule(text: str) -> bool:
    """Tells whether a person's message says how they want things done."""
    return _size(text) <= _LONGEST_RULE and _has(" " + _words(text), _RULES)


def is_go_ahead(text: str) -> bool:
    """Tells whether a person's message is too short to set a task of its own, as "yes please" or "继续" is."""
    return _size(text.strip()) <= _LONGEST_GO_AHEAD and _words(text).startswith(_GO_AHEADS)


def _gives_a_fact(text: str) -> bool:
    return _has(text.lower(), ("because", "cause", "因为", "由于", "原因", "根因", "导致", "问题在", "问题是", "出在"))


def _words(text: str) -> str:
    """Returns the text in lower case, with one space after each word and no punctuation."""
    text = text.lower().replace("’", "'")
    for pause in _PAUSES:  # `str.translate` takes several times as long on Chinese.
        if pause in text:
            text = text.replace(pause, " ")
    return " ".join(text.split()) + " "


def _has(text: str, cues: tuple[str, ...]) -> bool:
    return any(map(text.__contains__, cues))


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))

"""Text with the statistics of a developer's conversations: Zipf frequencies, identifiers, paths and Chinese."""

import random
from functools import cache

CHINESE_SHARE = 0.39
VOCABULARY = 60_000
CHINESE_VOCABULARY = 12_000

_FUNCTION_WORDS = """
the to a and is in of it that for this we not with be on so i but now are if as from when you can will should have
at by only which an or no then all was do each one before after there does still also into because what would how
why more than them any about first same new other both again out up without until where
"""
_TECHNICAL_WORDS = """
test file error function request value change config user data build call type return check run add code update
server client cache query retry timeout response module path version commit branch field index token session fix
fail pass read write method class import default option table schema migration handler queue worker job event log
message state status result list string number key order payment callback service route endpoint database connection
pool lock thread process memory limit batch stream buffer parser format output input script command flag package
dependency release deploy container image cluster node network proxy header cookie login account role permission
policy rule filter sort page cursor offset column row record transaction rollback backup restore snapshot replica
shard metric trace alert dashboard latency throughput benchmark profile fixture mock assertion coverage lint review
merge conflict refactor rename remove replace move split wrap validate serialize decode encode render component
template layout style button form modal upload download storage bucket object document search ranking score invoice
customer cart product price currency refund subscription webhook signature secret certificate domain locale timezone
schedule interval duplicate missing empty invalid stale broken slow flaky optional required public private local
remote shared nested tests files errors requests values changes calls returns running failed failing passes updated
added removed retries cached queries handlers workers events messages results fields tokens sessions migrations
connections validation
"""
_CHINESE_WORDS = """
的 了 我们 这个 是 在 需要 可以 不 问题 测试 文件 配置 修改 一下 已经 现在 如果 因为 所以 但是 然后 应该 为什么 怎么
没有 使用 请求 错误 数据 函数 接口 用户 返回 调用 检查 运行 代码 更新 服务 缓存 查询 重试 超时 响应 模块 路径 版本
提交 分支 字段 索引 会话 修复 失败 通过 读取 写入 方法 默认 选项 迁移 队列 任务 事件 日志 消息 状态 结果 列表 订单
支付 回调 路由 数据库 连接 线程 进程 内存 限制 批量 解析 格式 输出 输入 脚本 命令 依赖 发布 部署 容器 集群 网络 登录
权限 规则 过滤 排序 分页 事务 回滚 备份 监控 告警 延迟 性能 合并 冲突 重构 删除 替换 校验 组件 模板 上传 存储 搜索
决定
"""
_ONSETS = "b c d f g h j k l m n p r s t v w br ch cl cr dr fl gr pl pr sh sp st th tr".split()
_RIMES = "a e i o u al an ar el en er es et ic il in ol on or ul um".split()
_ENDINGS = ["", "", "", "", "s", "ed", "ing", "er", "tion", "able", "ly"]
_EXTENSIONS = ["py", "py", "ts", "tsx", "go", "rs", "json", "yaml", "sql"]
_COMMON_HANZI = bytes(b for row in range(0xB0, 0xD7) for cell in range(0xA1, 0xFF) for b in (row, cell))


def _zipf_table(words: list[str]) -> list[str]:
    """Each word repeated by its frequency: a uniform draw from this is several times faster than a weighted one."""
    return [word for rank, word in enumerate(words) for _ in range(max(1, round(2 * len(words) / (rank + 2.7))))]


class Language:
    """One vocabulary. Its methods draw with the caller's generator, so that sessions do not depend on each other."""

    def __init__(self, seed: int) -> None:
        rng = random.Random(seed)
        technical = _TECHNICAL_WORDS.split()
        coined = [
            "".join(rng.choice(_ONSETS) + rng.choice(_RIMES) for _ in range(rng.randint(2, 3))) + rng.choice(_ENDINGS)
            for _ in range(VOCABULARY)
        ]
        self._nouns = _zipf_table(technical + coined[:5000])
        self._paths = _zipf_table([self._coin_path(rng) for _ in range(4000)])
        self._identifiers = _zipf_table([self._coin_identifier(rng) for _ in range(30_000)])
        self._english = _zipf_table(_FUNCTION_WORDS.split() + technical + coined)
        hanzi = _zipf_table(rng.sample(_COMMON_HANZI.decode("gb2312"), len(_COMMON_HANZI) // 2))
        coined_chinese = ["".join(rng.choices(hanzi, k=rng.choice((2, 2, 2, 3, 4)))) for _ in range(CHINESE_VOCABULARY)]
        self._chinese = _zipf_table(_CHINESE_WORDS.split() + coined_chinese)
        self._code = "\n".join(self._code_line(rng) for _ in range(60_000))
        self._log = "\n".join(self._log_line(rng) for _ in range(40_000))

    def noun(self, rng: random.Random) -> str:
        return rng.choice(self._nouns)

    def title(self, rng: random.Random) -> str:
        return " ".join(rng.choices(self._nouns, k=rng.randint(2, 5))).capitalize()

    def path(self, rng: random.Random) -> str:
        return rng.choice(self._paths)

    def identifier(self, rng: random.Random) -> str:
        return rng.choice(self._identifiers)

    def sentence(self, rng: random.Random) -> str:
        chinese = rng.random() < CHINESE_SHARE
        words = rng.choices(self._chinese if chinese else self._english, k=rng.randint(6, 22))
        if rng.random() < 0.4:
            words[rng.randrange(1, len(words))] = (" {} " if chinese else "{}").format(self._literal(rng))
        if len(words) > 14:
            words[7] += "，" if chinese else ","
        if chinese:
            return "".join(words) + "。"
        return " ".join([words[0].capitalize(), *words[1:]]) + "."

    def paragraph(self, rng: random.Random) -> str:
        return " ".join(self.sentence(rng) for _ in range(rng.randint(1, 4)))

    def prose(self, rng: random.Random, size: float) -> str:
        """Markdown of at least one block and about `size` characters."""
        blocks = [self.paragraph(rng)]
        while (size := size - len(blocks[-1])) > 0:
            form = rng.random()
            if form < 0.25:
                blocks.append("\n".join(f"- {self.sentence(rng)}" for _ in range(rng.randint(2, 5))))
            elif form < 0.33:
                blocks.append("\n".join(["```", *(self._code_line(rng) for _ in range(rng.randint(2, 9))), "```"]))
            else:
                blocks.append(self.paragraph(rng))
        return "\n\n".join(blocks)

    def command(self, rng: random.Random) -> str:
        path, name = self.path(rng), self.identifier(rng)
        return rng.choice(
            [
                f"pytest -q {path} -k {name}",
                f"rg -n '{name}' {path.rpartition('/')[0]}",
                f"sed -n {rng.randint(1, 200)},{rng.randint(201, 400)}p {path}",
                f"git diff -- {path}",
                f"git show {rng.getrandbits(32):08x} --stat",
                f"npm run build && npm test -- {self.noun(rng)}",
                "git status --short",
            ]
        )

    def code(self, rng: random.Random, size: float) -> str:
        return self._lines_of(self._code, rng, size)

    def log(self, rng: random.Random, size: float) -> str:
        return self._lines_of(self._log, rng, size)

    def error(self, rng: random.Random) -> str:
        kind = rng.choice(["TypeError", "KeyError", "AssertionError", "TimeoutError", "ValueError"])
        return f"FAILED {self.path(rng)}::test_{self.noun(rng)} - {kind}: {self.identifier(rng)} {self.title(rng)}"

    @staticmethod
    def _lines_of(pool: str, rng: random.Random, size: float) -> str:
        """Tool output is most of the bytes and nobody indexes it, so it is cut from a pool instead of composed."""
        start = pool.find("\n", rng.randrange(len(pool) // 2)) + 1
        return pool[start : pool.find("\n", start + min(int(size), 200_000))]

    def _literal(self, rng: random.Random) -> str:
        form = rng.random()
        if form < 0.85:
            return f"`{self.identifier(rng) if form < 0.6 else self.path(rng)}`"
        return str(rng.randrange(10_000)) if form < 0.93 else f"{rng.getrandbits(160):040x}"[: rng.choice((7, 8, 40))]

    def _coin_identifier(self, rng: random.Random) -> str:
        parts = rng.choices(self._nouns, k=rng.randint(2, 4))
        pascal = "".join(map(str.capitalize, parts))
        return rng.choice(["_".join(parts), "_".join(parts).upper(), pascal, parts[0][0] + pascal[1:]])

    def _coin_path(self, rng: random.Random) -> str:
        parts = [rng.choice(["src", "src", "tests", "packages"]), *rng.choices(self._nouns, k=rng.randint(2, 4))]
        return f"{'/'.join(parts)}.{rng.choice(_EXTENSIONS)}"

    def _code_line(self, rng: random.Random) -> str:
        form = rng.choice(["def {0}({1}, {2}):", "{1} = {0}({2})", "if {0} is None:", 'return {0}["{1}"]', "# {1} {2}"])
        return "    " * rng.randrange(3) + form.format(self.identifier(rng), self.noun(rng), self.noun(rng))

    def _log_line(self, rng: random.Random) -> str:
        return f"{self.path(rng)}:{rng.randrange(900)}: {self._code_line(rng).strip()}"


@cache
def language(seed: int) -> Language:
    return Language(seed)

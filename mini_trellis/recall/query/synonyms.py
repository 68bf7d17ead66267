"""Everyday software words in Chinese and English, model-written. One group per idea, separated by spaces.

Chinese-speaking teams write half of their terms in English, and not the same half in a note and in a question.
"""

_GLOSSARY = """
文件/档案/file 目录/文件夹/directory/folder/dir 路径/path 配置/设置/config/configuration/setting 选项/option
参数/parameter/argument/flag 变量/variable 常量/constant 函数/function 方法/method 接口/interface/api 模块/module
组件/component 插件/plugin 扩展/extension 依赖/dependency 框架/framework 脚本/script 命令/指令/command 代码/code
源码/source 仓库/repository/repo 分支/branch 提交/commit 合并/merge 冲突/conflict 变基/rebase 推送/push 拉取/pull
克隆/clone 标签/tag/label 版本/version 发布/发版/上线/release/publish 部署/deploy/deployment 回滚/回退/rollback/revert
升级/upgrade 降级/downgrade/fallback 更新/update 迁移/migration 安装/install 卸载/uninstall 初始化/init/initialize
构建/打包/build/bundle 编译/compile 运行/执行/run/execute 启动/start/startup/launch 停止/stop 重启/restart 退出/exit
测试/test 单元/unit 集成/integration 回归/regression 断言/assert 覆盖率/coverage 模拟/mock 调试/debug
验证/校验/verify/validate 检查/check 检测/探测/detect 审查/评审/review 审计/audit 重构/refactor 修复/fix 缺陷/bug
补丁/patch 错误/报错/出错/error 异常/exception 失败/fail/failure 成功/success 警告/warning 崩溃/crash
卡住/卡死/挂起/hang/stuck 超时/timeout 重试/retry 回调/callback 钩子/hook 事件/event 消息/message 队列/queue
通道/频道/channel 线程/thread 进程/process 异步/async 同步/sync 并发/concurrency 并行/parallel 串行/serial/sequential
死锁/deadlock 加锁/lock 竞态/race 幂等/idempotent/idempotency 缓存/cache 内存/memory 磁盘/disk 存储/storage/store
保存/save/persist 数据库/database/db 数据/data 索引/index 查询/query 事务/transaction 字段/field 主键/primary
记录/record 备份/backup 恢复/restore/recover/resume 快照/snapshot 副本/replica/copy 分片/shard 分区/partition
分页/pagination 排序/sort/ordering 过滤/筛选/filter 搜索/检索/search 匹配/match 去重/dedupe/deduplicate
重复/duplicate/repeat 压缩/compress/compaction 加密/encrypt 解密/decrypt 签名/signature/sign 哈希/hash 密钥/key/secret
密码/password 令牌/token 证书/certificate 认证/鉴权/auth/authentication 授权/authorization 权限/permission
登录/登陆/login 注册/register/signup 账号/账户/account 用户/user 角色/role 管理员/admin 会话/session
对话/conversation/dialogue 安全/security 漏洞/vulnerability 沙箱/sandbox 隔离/isolation 请求/request 响应/response
服务器/服务端/server 客户端/client 服务/service 网关/gateway 代理/proxy/agent 智能体/agent
子代理/subagent 子任务/subtask 子进程/subprocess 子模块/submodule 子命令/subcommand 默认值/default 返回值/return
路由/route/router 端口/port
地址/address/url 域名/domain 网络/network 连接/connection/connect 协议/protocol 限流/throttle/ratelimit 熔断/breaker
负载/load 集群/cluster 节点/node 容器/container 镜像/image/mirror 环境/environment/env 生产/production 本地/local
远程/远端/remote 云端/cloud 平台/platform 系统/system 前端/frontend 后端/backend 页面/page 界面/ui 按钮/button
表单/form 样式/style 布局/layout 主题/theme/topic 颜色/color/colour 图片/image 图标/icon 字体/font 渲染/render
显示/展示/display/show 隐藏/hide 导航/navigation 菜单/menu 弹窗/dialog/modal 浏览器/browser 终端/terminal 命令行/cli
输入/input 输出/output 提示/prompt/hint 提示词/prompt 通知/notification 提醒/reminder 邮件/email 日志/log/journal
监控/monitor 告警/alert 指标/metric 追踪/轨迹/跟踪/trace/track 性能/performance 延迟/latency/delay 吞吐/throughput
优化/optimize 基准/benchmark 阈值/threshold 上限/限制/limit 配额/quota 大小/size 长度/length 数量/count
默认/缺省/default 可选/optional 必填/required 为空/空值/null/empty 类型/type 格式/format 结构/structure
模式/mode/pattern 编码/encoding 解析/parse/parser 序列化/serialize 字符串/string 字符/character 数组/array 列表/list
字典/dict 对象/object 枚举/enum 正则/regex 属性/attribute/property 状态/state/status 上下文/context 模板/模版/template
占位符/placeholder 注入/inject/injection 导入/import 导出/export 上传/upload 下载/download 加载/load 读取/read
写入/write 创建/新建/create 生成/generate 添加/新增/增加/add 删除/移除/删掉/delete/remove 修改/改动/变更/change/modify
编辑/edit 替换/取代/replace 覆盖/overwrite/override 重命名/改名/rename 复制/拷贝/copy 移动/move 清理/cleanup/clean
归档/archive 跳过/skip 忽略/ignore 保留/keep/preserve 丢失/丢弃/lose/drop 缺少/缺失/missing 启用/开启/enable
禁用/关闭/disable/close 切换/switch 触发/trigger 调用/call/invoke 返回/return 发送/send 接收/收到/receive
订阅/subscribe 调度/派发/dispatch/schedule 定时/cron/timer 轮询/poll 监听/listen/watch 自动/auto/automatic 手动/manual
全局/global 共享/shared 私有/private 公开/public 临时/temporary 动态/dynamic 静态/static 增量/incremental 批量/batch
递归/recursion/recursive 循环/loop 嵌套/nested 兼容/compatible/compatibility 支持/support 适配/adapter
废弃/弃用/deprecated 过期/expire/stale 自定义/定制/custom 指定/specify 硬编码/写死/hardcode 任务/task 需求/requirement
规范/规格/spec 约定/惯例/convention 规则/rule 策略/policy/strategy 标准/standard 指南/guide/guideline
文档/doc/documentation 注释/comment 示例/例子/example 设计/design 架构/architecture 方案/approach/proposal
决策/决定/decision 计划/规划/plan 实现/implement/implementation 调研/研究/research 分析/analysis 总结/摘要/summary
结论/conclusion 目标/goal 背景/background 原因/根因/cause/reason 问题/issue/problem 风险/risk 范围/scope
优先级/priority 步骤/step 阶段/phase/stage 流程/工作流/workflow/flow 流水线/pipeline 功能/特性/feature 项目/project
工作区/workspace 团队/team 开发者/developer 维护者/maintainer 贡献/contribute 讨论/discussion 反馈/feedback
验收/acceptance 区别/不同/差异/difference/different 对比/比较/compare/comparison 优点/好处/优势/pros/benefit/advantage
缺点/坏处/cons/drawback 成本/cost 许可证/license 模型/model 技能/skill 工具/tool 记忆/memory 向量/vector/embedding
训练/train 推理/inference 评测/评估/evaluation/eval 订单/order 支付/付款/payment/pay 退款/refund
价格/定价/price/pricing 费用/fee 库存/inventory/stock 商品/产品/product 客户/customer 账单/发票/bill/invoice
市场/market/marketplace 营销/推广/marketing 社区/community 语言/language 翻译/translate 时间/time 日期/date
时区/timezone 周期/period 间隔/interval 历史/history 名称/名字/命名/name/naming 标题/title 内容/content
层级/层次/hierarchy 继承/inherit 抽象/abstraction 封装/wrapper/encapsulate 拆分/split 耦合/coupling 复用/reuse
多余/冗余/redundant 额外/extra 未知/unknown 无效/非法/invalid 有效/合法/valid 唯一/unique 随机/random 顺序/sequence
边界/boundary 溢出/overflow 泄漏/泄露/leak 阻塞/block 截断/truncate 转义/escape 转换/convert 映射/mapping 绑定/bind
拦截/intercept 重定向/redirect 跨域/cors 心跳/heartbeat 重连/reconnect 断开/disconnect 握手/handshake 退避/backoff
缓冲/buffer 原子/atomic 一致性/consistency 乱码/garbled 损坏/corrupt 过时/outdated 撤销/undo 取消/cancel 暂停/pause
重置/reset 刷新/refresh 重建/rebuild 扫描/scan 遍历/traverse 统计/statistics 预览/preview 滚动/scroll 点击/click
动画/animation 快捷键/shortcut 剪贴板/clipboard 窗口/window 桌面/desktop 移动端/mobile 耗时/duration 频率/frequency
精度/precision 前缀/prefix 后缀/suffix 别名/alias 软链接/symlink 链接/link 元数据/metadata 入口/entry
中间件/middleware 驱动/driver 守护进程/daemon 租户/tenant 白名单/allowlist/whitelist 黑名单/blocklist/blacklist
验证码/captcha 短信/sms 灰度/canary 预发/staging 线上/production 复现/reproduce 偶发/flaky 排查/troubleshoot
delete/remove/erase folder/directory/dir start/begin/launch stop/halt/terminate/kill show/display hide/conceal
create/generate change/modify/alter fix/repair/resolve fail/failure error/exception bug/defect check/verify/validate
keep/retain/preserve allow/permit prevent/forbid/prohibit choose/pick/select send/emit/dispatch
fetch/retrieve/download save/persist/store lower/reduce/decrease raise/increase big/large/huge small/tiny fast/quick
limit/cap/maximum/max minimum/min missing/absent old/legacy latest/newest upgrade/update replace/supersede
config/configuration/settings repo/repository env/environment db/database doc/documentation
arg/argument/param/parameter auth/authentication dep/dependency spec/specification msg/message tx/transaction
id/identifier temp/temporary/tmp init/initialize drawback/downside/disadvantage/cons benefit/advantage/pros
reason/rationale/motivation color/colour behavior/behaviour canceled/cancelled license/licence duplicate/copy
broken/corrupt/damaged
"""


def alternatives(word: str) -> list[str]:
    """Returns the other words for this one. Two English words that only share a translation are not synonyms."""
    found: list[str] = []
    at = _GLOSSARY.find(word)
    while at >= 0:
        if _GLOSSARY[at - 1] in "/ \n" and _GLOSSARY[at + len(word)] in "/ \n":
            start = max(_GLOSSARY.rfind(" ", 0, at), _GLOSSARY.rfind("\n", 0, at))
            group = _GLOSSARY[start : at + 80].split()[0]
            mixed = word.isascii() and not group.isascii()
            found += [other for other in group.split("/") if not (mixed and other.isascii())]
        at = _GLOSSARY.find(word, at + 1)
    return [other for other in dict.fromkeys(found) if other != word]

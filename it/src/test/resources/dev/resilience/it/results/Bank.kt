// KotlinIT compiles this file. Each function of Cases returns what a caller saw.
package bank

import java.io.IOException
import java.util.concurrent.CompletableFuture
import java.util.concurrent.Executors
import kotlin.coroutines.*
import kotlinx.coroutines.*
import kotlinx.coroutines.flow.*
import kotlinx.coroutines.future.await
import kotlinx.coroutines.sync.*
import legacy.results.Script

@JvmInline value class Token(val text: String)

@JvmInline value class User(val name: String)

fun interface Rates {
    suspend fun rate(script: String): String
}

fun interface Vault {
    fun open(token: Token): String
}

suspend fun step(script: String): String {
    val step = Script.next(script)
    if (step.startsWith("now")) return if (step == "nowFail") throw IOException("down") else step
    delay(if (step == "hang") 600_000 else 1)
    return if (step == "fail") throw IOException("down") else step
}

class Bank {
    val lock = Mutex()
    val seen = java.util.Collections.synchronizedList(mutableListOf<String>())

    suspend fun retried(account: Int, script: String): String {
        seen += "$account on ${Thread.currentThread().name.substringBefore(" @")}"
        return step(script) + step("second:!")
    }

    suspend fun broken(script: String) = step(script)

    suspend fun once(): String = lock.withLock { delay(1); delay(1); "done" }

    suspend fun limited(): String = lock.withLock { awaitCancellation() }

    suspend fun deaf(): String = suspendCoroutine { }

    suspend fun shared(future: CompletableFuture<String>): String = future.await()

    suspend fun patient(script: String): String =
        try { step(script) } finally { withContext(NonCancellable) { delay(20); seen += "cleaned up" } }

    suspend fun waiting(script: String) = step(script)

    suspend fun impatient(): String = withTimeout(1) { awaitCancellation() }

    suspend fun emitting(collector: FlowCollector<Int>) { collector.emit(1); delay(1); collector.emit(2) }

    suspend fun hedged(script: String) = step(script)

    suspend fun watched(script: String) = step(script)

    suspend fun token(script: String) = Token(step(script))

    suspend fun result(script: String): Result<String> = runCatching { step(script) }

    suspend fun number(script: String): Int = step(script).length

    suspend fun nothing(script: String) { step(script) }

    suspend fun replaced(script: String) = step(script)

    suspend fun spareLater(script: String, why: IOException): String { delay(1); return "spare for ${why.message}" }

    fun byToken(token: Token): String = throw IOException(token.text)

    fun ambiguous(token: Token): String = throw IOException(token.text)

    fun twin(user: User) = user.name

    fun twin(token: Token) = token.text

    internal fun hidden(token: Token): String = throw IOException(token.text)

    internal fun spare(token: Token, why: Throwable) = "spare for ${token.text}"
}

/** The rules reject every call of [take] that is not part of a clean-up. */
class Lease {
    @JvmField var returned = "kept"

    suspend fun take(): String = step("lease:ok")

    suspend fun release() = takeLater()

    suspend fun use() { try { awaitCancellation() } finally { withContext(NonCancellable) { returned = show { takeLater() } } } }
}

private suspend fun Lease.takeLater(): String { delay(1); return withContext(Dispatchers.IO) { take() } }

interface Accounts {
    suspend fun balance(script: String): String
}

class Remote : Accounts {
    override suspend fun balance(script: String) = step(script)
}

class Wrapper(private val inner: Accounts) : Accounts {
    override suspend fun balance(script: String) = withContext(Dispatchers.IO) { inner.balance(script) }
}

private suspend fun show(block: suspend () -> Any?) =
    try { block().toString() } catch (e: Exception) { Script.describe(e) }

private fun case(block: suspend CoroutineScope.(Bank) -> Any?) = runBlocking { show { block(Bank()) } }

object Cases {
    @JvmStatic fun retry() = Executors.newSingleThreadExecutor { Thread(it, "teller") }.asCoroutineDispatcher().use { teller ->
        case { withContext(teller) { "${it.retried(42, "retry:fail,nowFail,ok")} ${it.seen} ${Thread.currentThread().name}" } }
    }

    @JvmStatic fun breaker() = case { bank -> List(3) { show { bank.broken("breaker:fail") } } }

    @JvmStatic fun onePassage() = case { "${it.once()} ${show { it.once() }}" }

    @JvmStatic fun timeout() = case { "${show { it.limited() }}, locked: ${it.lock.isLocked}, active: $isActive" }

    @JvmStatic fun deaf() = case { it.deaf() }

    @JvmStatic fun shared() = case {
        val future = CompletableFuture<String>()
        "${show { it.shared(future) }}, cancelled: ${future.isCancelled}"
    }

    @JvmStatic fun cancel() = case {
        val job = launch(start = CoroutineStart.UNDISPATCHED) { try { it.patient("cancel:hang") } finally { it.seen += "caller left" } }
        job.cancelAndJoin()
        "${it.seen} after ${Script.runs("cancel:hang")}"
    }

    @JvmStatic fun cancelWait() = case { withTimeoutOrNull(200) { it.waiting("wait:nowFail") } }

    @JvmStatic fun ownTimeout() = case { it.impatient() }

    @JvmStatic fun emit() = case { bank -> flow { bank.emitting(this) }.toList() }

    @JvmStatic fun hedge() = case { it.hedged("hedge:hang,ok") }

    @JvmStatic fun token(steps: String) = case { it.token("token:$steps").text }

    @JvmStatic fun result(steps: String) = case { it.result("result:$steps").getOrElse { why -> "holds " + Script.describe(why) } }

    /** Runs with no dispatcher, as a suspending main function does. */
    @JvmStatic fun loop(): String {
        val ended = CompletableFuture<Int>()
        val bank = Bank()
        suspend { (1..20_000).sumOf { bank.token("loop:now").text.length } }
            .startCoroutine(Continuation(EmptyCoroutineContext) { it.fold(ended::complete, ended::completeExceptionally) })
        return ended.get().toString()
    }

    @JvmStatic fun fallbacks() = case { listOf(it.number("a:fail") + 1, it.nothing("b:fail"), it.replaced("c:fail")) }

    @JvmStatic fun names() = case { listOf(it.byToken(Token("a")), it.hidden(Token("b"))) }

    @JvmStatic fun release() = case { "${Lease().release()} ${show { Lease().take() }}" }

    @JvmStatic fun cleanUp() = case {
        val lease = Lease()
        val outcome = show { lease.use() }
        while (lease.returned == "kept") delay(5)
        "$outcome, ${lease.returned}"
    }

    @JvmStatic fun shadow() = case { bank -> List(4) { show { bank.watched("shadow:fail,fail,fail,ok") } } }

    @JvmStatic fun twins() = case { it.ambiguous(Token("a")) }

    @JvmStatic fun wrapped() = case { Wrapper(Remote()).balance("wrapped:ok") }

    @JvmStatic fun lambda() = case { Rates { script -> step(script) }.rate("lambda:fail,ok") }

    @JvmStatic fun lambdaOfValueClass() = case { Vault { Script.run(it.text) }.open(Token("vault:fail,ok")) }
}

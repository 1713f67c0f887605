/** Applications that use Reactor and WebClient. */
package legacy.reactive;

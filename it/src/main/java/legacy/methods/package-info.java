/** Methods of every shape for {@code method} rules to name. Each notes when its body runs. */
package legacy.methods;

/** Methods that hang, fail and finish later, for the policies to act on. */
package legacy.policies;

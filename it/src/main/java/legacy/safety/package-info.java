/** Applications that a policy could harm, if it acted without knowing what they are doing. */
package legacy.safety;

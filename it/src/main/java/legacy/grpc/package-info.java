/** A gRPC service and its callers, in one JVM. */
package legacy.grpc;

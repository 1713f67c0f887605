package legacy.hunt.model;

/** The client that performs a step. */
public enum Area {
  FLOW,
  SERVICE,
  SQL,
  HTTP,
  JMS,
  STORE
}

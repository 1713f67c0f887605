package dev.resilience.agent.clients.urlconnection;

/** What the application has asked a connection for. The call is judged at its response. */
enum Part {
  CONNECT,
  OUTPUT,
  WRITE,
  RESPONSE
}

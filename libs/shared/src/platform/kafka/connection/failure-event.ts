import type { EventName } from '../../logging';

export const TOPIC_REFUSED = 'TopicRefused';

/** The log leaves out error messages, so each fault that only the operator can fix has its own event. */
export function failureEvent(error: unknown): EventName {
  const { name, type, code, cause } = (error ?? {}) as Record<string, unknown>;
  if (name === 'KafkaJSSASLAuthenticationError' || /SASL/.test(String(type))) return 'kafka-login-refused';
  if (/CERT|LEAF_SIGNATURE/.test(String(code))) return 'kafka-untrusted';
  if (/AUTHORIZATION_FAILED/.test(String(type))) return 'kafka-access-denied';
  const event = cause ? failureEvent(cause) : 'kafka-failed';
  return event === 'kafka-failed' && name === TOPIC_REFUSED ? 'topic-refused' : event;
}

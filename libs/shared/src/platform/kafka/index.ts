export * from './kafka-settings';
export { KafkaCleanup } from './kafka-cleanup';
export { KafkaLog } from './log/kafka-log';
export { KafkaNotices } from './notices/kafka-notices';
export { KafkaRowTopics } from './rows/kafka-row-topics';
export { KafkaQuestions } from './questions/kafka-questions';
export { type Answering, serveQuestions } from './questions/serve-questions';

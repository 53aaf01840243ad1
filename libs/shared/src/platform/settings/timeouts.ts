// Fault tests shorten these. They are not for operators: every process must agree, or a lease would outlast its fence.

/** How long a lease, or a claim on some work, outlives a process that has stopped renewing it. */
export const LEASE_MS = Number(process.env.WEIR_TEST_LEASE_MS) || 6000;

/** How long one service waits for another's reply. */
export const QUESTION_TIMEOUT_MS = Number(process.env.WEIR_TEST_QUESTION_TIMEOUT_MS) || 5000;

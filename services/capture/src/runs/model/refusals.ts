import { Problem } from '@weir/shared/contracts/problems';

function refusal(status: number, code: string, message: string): () => Problem {
  return () => new Problem(status, code, message);
}

// None of these names an id, so another workspace's reads like one that was never issued.
export const runNotFound = refusal(404, 'run-not-found', 'There is no such run. Check its id.');
export const episodeNotFound = refusal(404, 'episode-not-found', 'There is no such episode. Check its id.');
export const unknownManifest = refusal(
  422,
  'unknown-manifest',
  'No manifest has this digest. Publish it with POST /v1/manifests first.',
);
export const runEnded = refusal(409, 'run-ended', 'This run has already ended. Start a new one.');
export const episodeEnded = refusal(409, 'episode-ended', 'This episode has already ended. Start a new one.');
export const invalidAuthority = refusal(
  403,
  'invalid-authority',
  'Send the authority that this episode was started with, in the Weir-Authority header.',
);
export const authorityExpired = refusal(
  403,
  'authority-expired',
  "This episode's authority has expired. Start a new episode, with more authoritySeconds.",
);
export const runIgnored = refusal(
  409,
  'run-ignored',
  "This run's class is ignore, so Weir stored nothing of this request. Give the run another cwd, or ask an admin to change the rule.",
);
export const runMoved = refusal(
  409,
  'run-moved',
  'This run was imported from another folder, whose class it has. Import its new episodes from there.',
);
export const runWithheld = refusal(
  403,
  'run-withheld',
  'This run is private. An admin can ask for it with --include-local-only (over HTTP, includeLocalOnly), unless its class is ignore.',
);

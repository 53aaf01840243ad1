const SHOWS_PRIVATE = 'need --include-local-only, or a private current directory.';
const OPENS_DATABASE = 'It opens the database itself, as "weir migrate" does.';

/** What a command's help, and its part of docs/reference/cli.md, say beyond its options. */
export const REMARKS: Record<string, string> = {
  '': 'Exit status: 0 done, 1 not everything was done, 2 wrong usage.',
  sync:
    "A new sink is named after its target's last segment. Either half runs even if lines are rejected or " +
    'the target is unusable.',
  import: 'It takes transcripts, Harbor jobs and ATIF trajectories.',
  'sink add':
    'A sink that leaves the machine shows its preview and asks. With no terminal and no --yes it is added paused.',
  'sink preview': 'With no name it covers every sink, and its JSON is an array unless there is exactly one.',
  'sink backfill': 'It shows a preview first, and asks if there is a terminal.',
  'policy review':
    'Each change is saved as you make it, and one that may let rows go asks first. With no terminal, or with ' +
    '--json, it prints the tree and changes nothing.',
  'policy set':
    'Any rule is stored, with a remark if it seems to miss: a missing directory, a wildcard, an unknown ' +
    'source, a shortened id, or something stricter that covers it.',
  'policy release':
    'It shows the held rows that were recorded so far, and asks. Then it offers a backfill for each sink that ' +
    'withheld them; --yes agrees to both. Rows that touch or retell something private stay.',
  sessions: '--held needs an admin token, and names private paths.',
  rows: `On a terminal each row is one short line. Local-only rows ${SHOWS_PRIVATE}`,
  'run list': `Local-only runs ${SHOWS_PRIVATE}`,
  'run export':
    'Its JSON is an array of receipts. --all leaves out private runs. It goes on past a run that fails, and ' +
    'exits with 1 if that run was named or allowed.',
  status:
    'It also counts held sessions, and names files that wait and a retention limit that may overtake a sink. ' +
    'In its JSON, "imports" and "retention" are null while capture is down, and "held" while policy is.',
  doctor:
    'It says what it checked, gives a command for each fault, and exits with 1 if any fault is left. ' +
    '--discard shows what it would delete, and asks.',
  erase: 'It shows what matches, and asks.',
  'token create':
    'The token is printed alone on standard output. With --credential, the role defaults to proxy.',
  'retention set': 'A duration is a firm limit, so it asks first.',
  serve: 'It stops on SIGINT or SIGTERM.',
  migrate: '--down undoes the last migration. An embedded Weir migrates by itself.',
  'backup prepare': OPENS_DATABASE,
  'restore prepare': OPENS_DATABASE,
  'restore mark': OPENS_DATABASE,
  'restore rebuild':
    'It sets the old database aside, keeps the rules, erasures and sinks, takes rows back from transcripts and ' +
    'from the sinks, and holds every sink for review.',
  'data-key rewrap': OPENS_DATABASE,
};

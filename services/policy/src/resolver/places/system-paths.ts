import { formatPath, isWindows, type Path } from '@weir/shared/contracts/paths';

const POSIX_DIRECTORIES = [
  'dev|proc|sys|etc|bin|sbin|lib|lib32|lib64|tmp|var/tmp|nix/store',
  // FreeBSD keeps homes under /usr, and macOS the whole data volume under /System.
  'usr(?!/home(?:/|$))|System(?!/Volumes(?:/|$))',
  'Library|Applications|var/folders|private/(?:etc|tmp|var/tmp|var/folders)|snap|gnu/store',
  // Only by name: these parents also hold projects, databases, programs' own logs and mounted disks.
  'opt/(?:homebrew|local|conda|(?:mini|ana)conda3?|miniforge3?|hostedtoolcache|rh|ros|cuda|rocm|intel|nvidia|java)',
  'var/lib/(?:apt|dpkg|rpm|dnf|pacman|gems|snapd|flatpak)|var/cache/(?:apt|apk|dnf|yum|pacman)',
  'var/log/(?:apt|dpkg\\.log|dnf\\.log|pacman\\.log)',
  '(?:var/)?run/(?:systemd|lock|current-system|[^/]+\\.(?:sock|pid))',
];
const POSIX = new RegExp(`^/(?:${POSIX_DIRECTORIES.join('|')})(?:/|$)`);
const WINDOWS =
  /^[a-z]:\\(?:windows|program files(?: \(x86\))?|users\\[^\\]+\\appdata\\local\\temp)(?:\\|$)/i;
/** Only this many leading names decide whether a path is a system path. */
export const DEEPEST_NAMES = 5;

/** Device, system and temporary paths, which sessions touch whatever they are about. */
export function isSystemPath(path: Path): boolean {
  const start = formatPath({ root: path.root, names: path.names.slice(0, DEEPEST_NAMES) });
  return (isWindows(path) ? WINDOWS : POSIX).test(start);
}

import type { ClientFolder, HostFolder } from './client-folder';
import type { ConversationFormat } from './events';
import type { NameIndex } from './name-index';
import type { ClientReader } from './reading/reader';
import type { SideFileLayout } from './side-files';
import type { UsageFormat } from './usage';

/** Something that a client does which brings one session's content into all later ones. */
export interface Feature {
  name: string;
  /** The setting that turns it off. It follows "set". */
  switchOff: string;
}

/** All that Weir knows of one client. No member is optional, so that a new client cannot leave out a protection. */
export interface Client {
  /** The `source` of its rows. It is stored, so it never changes. */
  source: string;
  /** As its makers write it. */
  name: string;
  /** Where it keeps its sessions. All in it is private, but for what it lists as open. */
  folder: ClientFolder;
  /** The folders of programs that run it with a home of their own. */
  hostFolders: readonly HostFolder[];
  /** What else holds sessions, as patterns from the user's home. */
  homeStores: readonly string[];
  /** Its downloaded programs, by their names in the user's data folder and cache folder. They hold no session. */
  downloads: { data: readonly string[]; cache: readonly string[] };
  /** Null if its transcripts hold all of a session. */
  sideFiles: SideFileLayout | null;
  /** Null if its transcripts hold the sessions' names. */
  nameIndex: NameIndex | null;
  /** By the id that its links give as their `feature`. The ids are stored. */
  features: Readonly<Record<string, Feature>>;
  /** Import it from `./reader`. Only the server has it: the builds of the command and the console leave it out. */
  reader: ClientReader;
  conversation: ConversationFormat;
  usage: UsageFormat;
}

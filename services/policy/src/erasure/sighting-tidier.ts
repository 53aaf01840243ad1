import { Injectable } from '@nestjs/common';
import { LIST_DIRECTORIES, TIDY_SIGHTINGS } from '@weir/shared/contracts/questions';
import type { Subject } from '@weir/shared/contracts/privacy';
import { Settings } from '@weir/shared/platform/settings';
import { Answers, Questions } from '@weir/shared/platform/questions';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { Resolver } from '../resolver';
import { PolicyStore } from '../rules/policy-store';
import { SightingStore } from '../verdicts/sighting-store';

/** Forgets the directories of erased work. Sightings of markers and links stay, because they keep rows private. */
@Injectable()
export class SightingTidier {
  constructor(
    private readonly policies: PolicyStore,
    private readonly sightings: SightingStore,
    private readonly settings: Settings,
    private readonly questions: Questions<typeof LIST_DIRECTORIES>,
    answers: Answers,
  ) {
    answers.on(TIDY_SIGHTINGS, ({ workspace }) => this.tidy(workspace));
  }

  private async tidy(workspace: Workspace): Promise<void> {
    const { machine } = this.settings;
    if (!machine) return;
    const cwds = new Set(await this.questions.ask(LIST_DIRECTORIES, { workspace }));
    const { state } = await this.policies.load(workspace.id);
    await this.sightings.with(workspace.id, (sightings) => {
      const look = (subjects: Subject[]): unknown =>
        new Resolver(state, { ...machine, sightings }).verdicts(subjects);
      // First, a search from the root records any new markers in the directories that are about to be forgotten.
      look(['searched:/']);
      for (const [path] of sightings.entries())
        if (!cwds.has(path)) sightings.record(path, 'workedIn', undefined);
      // The loop also forgot the targets of cwds that are links. Looking at the cwds records those again.
      look(Array.from(cwds, (cwd): Subject => `cwd:${cwd}`));
    });
  }
}

import { asText } from '../../json';
import { plainMembersOf, type Rewriting } from '../../rewriting';

export const claudeCodeRewriting: Rewriting = {
  anchorOf: (line) => asText(line.uuid) ?? plainMembersOf(line),
  contentOf: (line) => line,
};

import { clusterMode } from '../promises/modes';
import { describeServiceKills } from './service-kills.contract';
import { SHORT_WAITS } from './traps';

describeServiceKills(clusterMode(SHORT_WAITS), ['capture', 'exporter', 'policy', 'capture', 'exporter']);

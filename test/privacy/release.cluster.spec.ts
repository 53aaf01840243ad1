import { clusterMode } from '../promises/modes';
import { releaseContract } from './release.contract';

releaseContract(clusterMode());

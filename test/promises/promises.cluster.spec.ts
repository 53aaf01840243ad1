import { describeKeyedPosts } from './keyed-posts.contract';
import { describeLostCommits } from './lost-commits.contract';
import { clusterMode } from './modes';
import { describePromises } from './promises.contract';

const mode = clusterMode();
describePromises(mode);
describeLostCommits(mode);
describeKeyedPosts(mode);

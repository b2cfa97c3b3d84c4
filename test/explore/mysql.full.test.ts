import { startMysql } from '../support/mysql.ts';
import { exploresMysql } from './every-mysql.ts';

exploresMysql(startMysql);

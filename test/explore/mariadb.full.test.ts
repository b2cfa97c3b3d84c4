import { startMariadb } from '../support/mariadb.ts';
import { exploresMysql } from './every-mysql.ts';

exploresMysql(startMariadb);

import { startMariadb } from '../support/mariadb.ts';
import { behavesLikeMysql } from './every-mysql.ts';

behavesLikeMysql('mariadb', startMariadb);

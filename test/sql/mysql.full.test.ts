import { startMysql } from '../support/mysql.ts';
import { behavesLikeMysql } from './every-mysql.ts';

behavesLikeMysql('mysql', startMysql);

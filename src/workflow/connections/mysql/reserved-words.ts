/** The reserved words of MySQL and MariaDB that people also give to tables and columns. */
export const RESERVED_WORDS: ReadonlySet<string> = new Set(
  `add all as asc before between both by call case change character check column condition cross cube database default
  delete desc describe distinct div double drop empty exit explain false fetch float for force from function generated
  get grant group groups having if ignore in index int integer interval into is join key keys kill lag lead leave left
  like limit lines load lock long loop match mod not null of offset on option or order out over partition precision
  primary procedure range rank read real references release repeat replace require return right row rows schema select
  set show signal sql system table then to trigger true union unique update usage use values when where window with write`.split(
    /\s+/,
  ),
);

/** <module> Sorting or joining on a column that has missing cells

All empty cells are one atom. So they sort together, at one end, and each matches every other.
*/

:- module(hornbox_missing_cells,
          [ missing_cells_hint/1        % -Hint
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../analyse/column_flow', [argument_column/4, reachable_body/4, source_column/4]).
:- use_module('../memory/tables/columns', [table_columns/3]).
:- use_module('../memory/tables/missing', [has_missing_cell/1]).
:- use_module('../analyse/steps', [body_step/2, plain_goal/2]).
:- use_module('../analyse/forms', [unquantified/2, unquantified/3]).

%!  missing_cells_hint(-Hint) is semidet.
missing_cells_hint(hint(missing_cells, goal, Cause, Fix)) :-
    once(table_columns(_, _, _)),
    nb_current(hornbox_goal, _-(Module:Goal)),
    limit(60, reachable_body(Module, Goal, Owner, Body)),
    body_step(Body, Step),
    finding(Step, Owner, Body, column(_:Table/_, _, Name, _), Cause),
    !,
    format(string(Fix), "~q{~q: Value}, \\+ missing(Value)", [Table, Name]).

finding(step(Goal, Before, _), Module, Body, Column, Cause) :-
    sorted(Goal, Before, Key, Bodies),
    term_variables(Key, [Variable|_]),
    source_column(Module, Bodies, Variable, Column),
    has_unguarded_gaps(Column, Variable, Body),
    Column = column(_:Table/_, _, Name, _),
    format(string(Cause), "The column ~q of ~q has missing cells, and this sorts them as if they were values.", [Name, Table]).
finding(step(Goal, Before, _), Module, Body, Column, Cause) :-
    Before \== [],
    term_variables(Goal, Variables),
    member(Variable, Variables),
    once(argument_column(Module, Goal, Variable, Other)),
    once(source_column(Module, Before, Variable, Column)),
    has_unguarded_gaps(Other, Variable, Body),
    has_missing_cell(Column),
    Column = column(_:Table/_, _, Name, _),
    Other = column(_:OtherTable/_, _, OtherName, _),
    format(string(Cause), "The column ~q of ~q and the column ~q of ~q both have missing cells, and this matches them \c
                           with each other.", [Name, Table, OtherName, OtherTable]).

%   Goal puts the values of Key in order, which come from Bodies.
sorted(order_by(Keys, Inner), _, Key, Bodies) =>
    is_list(Keys),
    member(Key, Keys),
    Bodies = [Inner].
sorted(setof(Template, Quantified, _), _, Key, Bodies) =>
    Key = Template,
    unquantified(Quantified, Plain),
    Bodies = [Plain].
sorted(Goal, Before, Key, Bodies) =>
    member(Form, [sort(List, _), msort(List, _), keysort(List, _), sort(_, _, List, _), predsort(_, List, _)]),
    subsumes_term(Form, Goal),
    Form = Goal,
    plain_goal(Before, Collecting),
    subsumes_term(findall(_, _, _), Collecting),
    Collecting = findall(Template, Inner, Found),
    Found == List,
    ( Goal = sort(Position, _, _, _), integer(Position), compound(Template), arg(Position, Template, Key) -> true ; Key = Template ),
    Bodies = [Inner].

has_unguarded_gaps(Column, Variable, Body) :-
    Column \== unknown,
    \+ ( sub_term(Test, Body), is_guard(Test, Variable) ),
    has_missing_cell(Column).

is_guard(Test, Variable) :-
    compound(Test),
    compound_name_arity(Test, Name, _),
    memberchk(Name, [missing, number, integer, \==, \=, <, >, =<, >=, @<, @>, @=<, @>=]),
    arg(_, Test, Argument),
    Argument == Variable.

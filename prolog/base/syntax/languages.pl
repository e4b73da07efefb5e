/** <module> Text in another language altogether */

:- module(hornbox_languages,
          [ other_language/3,           % +Text, -Cause, -Fix
            must_not_be_json/1          % +Clause
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(pcre), [re_match/2]).

%!  other_language(+Text, -Cause:string, -Fix:string) is semidet.
%   Text starts with a term that Prolog could not read.
other_language(Text, Cause, Fix) :-
    language(Pattern, Cause, Fix),
    string_concat("(?m)^(?:[^%'\"\\n]*?\\. )?\\s*(?:", Pattern, Open),
    string_concat(Open, ")", Whole),
    re_match(Whole, Text),
    !.

language("[^%'\"\\n]*#(?:count|sum|min|max) *\\{|\\d+ ?\\{|\c
          \\{[^}\\n]*\\} *(?:= *)?\\d|#(?:show|const|minimize|maximize|count|sum)\\b[^ ]* *[{\\w]+[/=,:.]|\c
          :- [a-z]\\w*\\([^\\n]*, *not +[a-z]\\w*\\(|[a-z]\\w*\\(\\w+\\.\\.\\w+\\)\\.",
         "This is answer set programming (ASP, as in clingo), and not Prolog. Prolog has no choice rules, ranges or \c
          constraints with no head: list the candidates with between/3 and member/2, and then test them.",
         "node(N) :- between(1, 3, N).\n\c
          colouring(Pairs) :- findall(N-_, node(N), Pairs), maplist([_-C]>>member(C, [red, green]), Pairs), \c
          \\+ (edge(A, B), member(A-C, Pairs), member(B-C, Pairs)).").
language("\\.(?:decl|input|output|type) ",
         "This is Soufflé's Datalog. Prolog needs no declarations, and its variables start with a capital.",
         ":- table path/2.\npath(X, Y) :- edge(X, Y).\npath(X, Z) :- path(X, Y), edge(Y, Z).").
language("[\\d.]+ *::",
         "This is ProbLog. Prolog has no probabilities: make each an argument, and calculate with `is`.",
         "chance(rain, 0.3).\nchance(both(A, B), P) :- chance(A, PA), chance(B, PB), P is PA * PB.").
language("(?i:select\\s.*\\sfrom\\s|insert\\s+into\\s|create\\s+table\\s)",
         "This is SQL. In Prolog a row is a fact, and a goal has a variable for each column that it wants.",
         "employee(Name, sales, Salary), Salary > 50000").
language("def \\w+\\(.*\\):|(?:from \\w+ )?import \\w+|for \\w+ in .*:\\s*$",
         "This is Python. Prolog has rules instead of functions, and a result is a last argument.",
         "double(X, Result) :- Result is 2 * X.").
language("\\((?:assert|declare-\\w+|defrule|define|defun) ",
         "This is Lisp, CLIPS or SMT-LIB. In Prolog the name comes before the bracket, and library(clpfd) has constraints.",
         ":- use_module(library(clpfd)).\nsolution(X) :- X in 0..10, X #> 7, label([X]).").
language("\\[?\\s*\\{\\s*\"[^\"]*\"\\s*:", Cause, "person(alice, [tea, jazz]).") :-
    json_cause(Cause).

json_cause("This is JSON, and not Prolog. Write a fact for each record, or save it as a .json file and `load` that.").

%!  must_not_be_json(+Clause) is det.
%   Prolog reads a JSON object as a fact of {}/1, which no goal would ever ask for.
must_not_be_json(Clause) :-
    (   ( Object = Clause ; subsumes_term([_|_], Clause), Clause = [Object|_] ),
        ( subsumes_term({_:_}, Object) ; subsumes_term({_:_, _}, Object) )
    ->  json_cause(Cause),
        arg(1, Object, Members),
        member_values(Members, Values),
        Fact =.. [record|Values],
        format(string(Fix), "~W.", [Fact, [quoted(true), spacing(next_argument), max_depth(20)]]),
        throw(hornbox_error(invalid_argument, Cause, [hints-[hint(other_language, here, Cause, Fix)]]))
    ;   true
    ).

member_values((Member, Members), Values) =>
    member_values(Member, [Value]),
    Values = [Value|More],
    member_values(Members, More).
member_values(_:Given, Values) =>
    plain_value(Given, Value),
    Values = [Value].
member_values(Other, Values) =>
    Values = [Other].

plain_value(Given, Value) :-
    (   string(Given)
    ->  atom_string(Value, Given)
    ;   is_list(Given)
    ->  maplist(plain_value, Given, Value)
    ;   Value = Given
    ).

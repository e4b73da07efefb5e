/** <module> Terms as cells of a plan

The host knows atoms and numbers. Any other ground term goes as a string that names it, and comes back as a list of that name.
*/

:- module(hornbox_plan_names,
          [ forget_plans/0,
            plan_notes/1,               % -Trie
            term_cell/2,                % @Term, -Cell
            cell_term/2,                % +Cell, -Term
            has_named_terms/0
          ]).

%!  forget_plans is det.
%   What the host was told holds for one request.
forget_plans :-
    nb_setval(hornbox_plan_notes, none).

%!  plan_notes(-Trie) is det.
plan_notes(Trie) :-
    (   nb_current(hornbox_plan_notes, Trie),
        Trie \== none
    ->  true
    ;   trie_new(Trie),
        nb_setval(hornbox_plan_notes, Trie)
    ).

%!  term_cell(@Term, -Cell) is semidet.
%   Fails for a term that has a variable.
term_cell(Term, Cell) :-
    (   ( atom(Term) ; number(Term) )
    ->  Cell = Term
    ;   ground(Term),
        acyclic_term(Term),
        plan_notes(Notes),
        (   trie_lookup(Notes, name_of(Term), Name)
        ->  true
        ;   flag(hornbox_plan_names, Number, Number + 1),
            atom_concat(n, Number, Name),
            trie_insert(Notes, name_of(Term), Name),
            trie_insert(Notes, named(Name), Term),
            trie_update(Notes, has_names, true)
        ),
        atom_string(Name, Cell)
    ).

%!  cell_term(+Cell, -Term) is det.
cell_term(Cell, Term) :-
    (   compound(Cell)
    ->  Cell = [Name],
        plan_notes(Notes),
        trie_lookup(Notes, named(Name), Term)
    ;   Term = Cell
    ).

%!  has_named_terms is semidet.
has_named_terms :-
    plan_notes(Notes),
    trie_lookup(Notes, has_names, _).

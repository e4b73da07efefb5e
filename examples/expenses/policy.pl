% An expenses policy. Its claims are in claim.csv, and its tests in policy.plt.

:- columns(claim(id:text, employee:text, kind:text, amount:integer)).
:- columns(cap(kind:text, amount:integer)).
:- columns(approved(claim:text, approver:text)).
:- key(claim(id)).
:- key(cap(kind)).
:- enforce(integrity).

cap(hotel, 180).
cap(meal, 40).

% A claim is paid if it is within the cap of its kind, or someone has approved it.
paid(Id) :-
    claim{id: Id, kind: Kind, amount: Amount},
    cap(Kind, Cap),
    Amount =< Cap.
paid(Id) :-
    approved(Id, _).

integrity_violation(self_approved(Id)) :-
    approved(Id, Person),
    claim{id: Id, employee: Person}.

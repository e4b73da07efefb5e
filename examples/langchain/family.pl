parent(john, bianca, mary).
parent(john, bianca, michael).
parent(peter, patricia, jennifer).

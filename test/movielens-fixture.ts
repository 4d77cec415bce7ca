/** Invented films in the shape of the MovieLens files. */
export const MOVIELENS_FIXTURE = {
  "movies.csv": `movieId,title,genres
1,Paper Boats (1995),Animation|Comedy|Drama
2,"Lighthouse Keeper, The (2001)",Drama
3,Café d’Hiver (1987),Comedy|Drama|Romance
4,"""Nine"" (1984) Revisited (2010)",Documentary
5,Night Trains (2006–2007),Comedy|Thriller|Drama
1200,Untitled Rehearsal,(no genres listed)
`,
  "ratings.csv": `userId,movieId,rating,timestamp
1,1,4.5,946684800
1,2,3.0,1000000000
2,1200,0.5,1500000000
`,
  "tags.csv": `userId,movieId,tag,timestamp
1,1,"slow; sad, lovely",1000000000
`,
  "links.csv": `movieId,imdbId,tmdbId
1,0012345,77
2,10000001,
`,
};

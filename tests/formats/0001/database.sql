BEGIN TRANSACTION;
CREATE TABLE account (
	id INTEGER NOT NULL, 
	password_hash TEXT, 
	link_nonce TEXT, 
	link_expires_at DOUBLE NOT NULL, 
	CONSTRAINT pk_account PRIMARY KEY (id)
);
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE batches (
	id INTEGER NOT NULL, 
	purpose TEXT NOT NULL, 
	recruiter TEXT NOT NULL, 
	study_id TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	paid_at DOUBLE, 
	CONSTRAINT pk_batches PRIMARY KEY (id)
);
CREATE TABLE claims (
	pseudonym TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	recruiter TEXT NOT NULL, 
	person_id TEXT NOT NULL, 
	session_id TEXT NOT NULL, 
	study_id TEXT NOT NULL, 
	complete BOOLEAN NOT NULL, 
	cents INTEGER NOT NULL, 
	held BOOLEAN NOT NULL, 
	CONSTRAINT pk_claims PRIMARY KEY (pseudonym)
);
CREATE TABLE erasures (
	pseudonym TEXT NOT NULL, 
	scrubbed BOOLEAN NOT NULL, 
	CONSTRAINT pk_erasures PRIMARY KEY (pseudonym)
);
CREATE TABLE finished_steps (
	run_id INTEGER NOT NULL, 
	step_index INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	state TEXT NOT NULL, 
	failed_attention_checks INTEGER NOT NULL, 
	finished_at DOUBLE NOT NULL, 
	CONSTRAINT pk_finished_steps PRIMARY KEY (run_id, step_index), 
	CONSTRAINT fk_finished_steps_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "finished_steps" VALUES(1,0,'demographics','{"page":1,"tally":{"ms":6072,"answered":2,"likert":0,"options":[],"failed":0,"honeypot":false},"eligible":true}',0,1.79887980080441856381e+09);
INSERT INTO "finished_steps" VALUES(1,1,'asteroids','{"belt":11,"y":530,"integrity":3433,"score":4400,"best":4400,"slow":0,"left":false,"skipped":false,"moments":[10,6.3999,4.83766523]}',0,1.79887980152257633209e+09);
INSERT INTO "finished_steps" VALUES(1,2,'asteroids-control','{"belt":2,"y":225,"integrity":10000,"score":800,"best":800,"slow":0,"left":false,"skipped":false}',0,1.7988798015375425816e+09);
INSERT INTO "finished_steps" VALUES(1,3,'ratings','{"page":1,"tally":{"ms":9951,"answered":2,"likert":0,"options":[],"failed":0,"honeypot":false}}',0,1.79887980155358815194e+09);
INSERT INTO "finished_steps" VALUES(1,4,'bart','{"trial":3,"total":9,"hidden":false,"last":{"trial":2,"steps":4,"failed":false,"pot":5},"rung":0}',0,1.79887980162880921361e+09);
INSERT INTO "finished_steps" VALUES(1,5,'free-choice','{"trial":4,"total":298,"hidden":false,"last":{"trial":3,"option":"fixed","arm":"fixed","outcomes":{"fixed":-4}},"option":null}',0,1.79887980164133524894e+09);
INSERT INTO "finished_steps" VALUES(1,6,'aes','{"page":1,"tally":{"ms":13836,"answered":4,"likert":4,"options":[2,3,4],"failed":0,"honeypot":false}}',0,1.79887980165346574781e+09);
INSERT INTO "finished_steps" VALUES(1,7,'predator','{"trial":5,"total":13,"hidden":false,"last":{"trial":4,"steps":1,"failed":false,"pot":1},"rung":0}',0,1.79887980170617747311e+09);
INSERT INTO "finished_steps" VALUES(2,0,'demographics','{"page":1,"tally":{"ms":6072,"answered":2,"likert":0,"options":[],"failed":0,"honeypot":false},"eligible":true}',0,1.79887980174814152718e+09);
CREATE TABLE identities (
	run_id INTEGER NOT NULL, 
	recruiter TEXT NOT NULL, 
	person_id TEXT NOT NULL, 
	session_id TEXT NOT NULL, 
	study_id TEXT NOT NULL, 
	CONSTRAINT pk_identities PRIMARY KEY (run_id), 
	CONSTRAINT fk_identities_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE, 
	CONSTRAINT uq_identities_recruiter UNIQUE (recruiter, person_id)
);
INSERT INTO "identities" VALUES(1,'prolific','finished','s1','study1');
INSERT INTO "identities" VALUES(2,'prolific','midway','s2','study1');
CREATE TABLE log (
	id INTEGER NOT NULL, 
	at DOUBLE NOT NULL, 
	origin TEXT NOT NULL, 
	action TEXT NOT NULL, 
	detail TEXT NOT NULL, 
	CONSTRAINT pk_log PRIMARY KEY (id)
);
CREATE TABLE password_attempts (
	id INTEGER NOT NULL, 
	browser TEXT NOT NULL, 
	at DOUBLE NOT NULL, 
	CONSTRAINT pk_password_attempts PRIMARY KEY (id)
);
CREATE TABLE payments (
	fingerprint TEXT NOT NULL, 
	purpose TEXT NOT NULL, 
	batch_id INTEGER NOT NULL, 
	cents INTEGER NOT NULL, 
	CONSTRAINT pk_payments PRIMARY KEY (fingerprint, purpose), 
	CONSTRAINT fk_payments_batch_id FOREIGN KEY(batch_id) REFERENCES batches (id)
);
CREATE TABLE protocols (
	id TEXT NOT NULL, 
	content TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	CONSTRAINT pk_protocols PRIMARY KEY (id)
);
INSERT INTO "protocols" VALUES('b4fa8c65597cf0a7','{"details":{"title":"Wary demo","contact":"the person who started this demo","recruiter":["plain","prolific"],"consent_statements":["I have read the information above.","I agree that what I do here is stored on the computer that runs this demo."],"quota":null,"abandon_after_minutes":30.0,"counterbalance":[],"demo":true,"id":"1148e60e","codes":{"completed":"DEMO-DONE","no_consent":"DEMO-NO-CONSENT","wrong_device":"DEMO-DEVICE","screened_out":"DEMO-SCREENED"},"returns":{"sona":null,"connect":null},"pay":{"currency":"GBP","reward":0.0,"bonus_cap":5.0},"device":{"min_width":900,"min_height":500}},"consent":"# Try a study as a participant would\n\nThis demo takes about {minutes} minutes. You will fly a ship through asteroid belts, blow up balloons, choose\nbetween boxes and answer a few questions. A real study has longer versions of the same parts.\n\nYour choices and answers are stored under a random name, on the computer that runs the demo and nowhere\nelse. No money is paid. You can stop at any time, or reload any page to see that your place is kept.\n","debrief":"# That was the demo\n\nThe games measure how people learn where danger lies, and how much they plan around their own possible\nmistakes. Researchers relate both to anxiety.\n\n## If you would like support\n\nQuestions about worry or mood can stir up difficult feelings. Nothing here was a diagnosis. If you are\ntroubled by how you feel, your doctor is a good place to start. These services are free and always open:\n\n- **United Kingdom and Ireland:** Samaritans, 116 123\n- **United States and Canada:** call or text 988\n- **Elsewhere:** findahelpline.com lists services by country\n\nIf you are in danger now, call your local emergency number.\n","conditions":{"":[{"name":"demographics","kind":"demographics","block":"demographics","settings":{"min_age":18,"max_age":65},"materials":{},"column_prefix":""},{"name":"asteroids","kind":"asteroids","block":"game","settings":{"trials":10,"schedule":null,"schedule_seed":0,"max_bonus":0.0},"materials":{"top":[2,3,1,2,0,0,1,null,null,null,null],"bottom":[null,null,null,null,null,22,20,22,19,18,21]},"column_prefix":""},{"name":"asteroids-control","kind":"asteroids-control","block":"game","settings":{"trials":2},"materials":{},"column_prefix":""},{"name":"ratings","kind":"ratings","block":"game","settings":{},"materials":{},"column_prefix":""},{"name":"bart","kind":"bart","block":"bart","settings":{"bonus_per_100_points":0.0,"design":"paper","balloons":2},"materials":{},"column_prefix":""},{"name":"free-choice","kind":"free-choice","block":"free-choice","settings":{"bonus_per_100_points":0.0,"design":"blocks","blocks":1,"trials_per_block":3,"starting_points":300},"materials":{},"column_prefix":""},{"name":"aes","kind":"questionnaire","block":"aes","settings":{"instrument":"aes","attention_checks":[],"per_page":8},"materials":{"wording":{"title":"Colours and shapes","language":"en","instructed":"To show that you are reading, please choose “{option}” here.","infrequency":"I can see through brick walls.","parts":[{"instructions":"How true is each of these for you?","options":["Not true","Slightly true","Mostly true","Completely true"],"items":{"2":"I like blue more than green.","7":"I prefer stripes to spots.","17":"I like wooden furniture.","18":"I prefer round tables to square ones."}}],"stand_in":"standin_tastes"}},"column_prefix":""},{"name":"predator","kind":"predator","block":"predator","settings":{"bonus_per_100_points":0.5,"trials":4},"materials":{},"column_prefix":""}]}}',1.79887980045138382912e+09);
CREATE TABLE records (
	run_id INTEGER NOT NULL, 
	step_index INTEGER NOT NULL, 
	seq INTEGER NOT NULL, 
	entry TEXT NOT NULL, 
	skipped BOOLEAN NOT NULL, 
	received_at DOUBLE NOT NULL, 
	CONSTRAINT pk_records PRIMARY KEY (run_id, step_index, seq), 
	CONSTRAINT fk_records_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "records" VALUES(1,0,1,'{"page":0,"wording":"wb928560a41","ms":6072,"prompted":false,"honeypot":false,"answers":{"age":{"value":33,"ms":1515,"changes":0},"sex":{"value":2,"ms":5172,"changes":0}}}',0,1.79887980080441856381e+09);
INSERT INTO "records" VALUES(1,1,0,'{"attempts":1}',0,1.79887980152257633209e+09);
INSERT INTO "records" VALUES(1,1,1,'{"belt":0,"trace":[300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300],"hits":[[207,11],[207,12]],"integrity":8033,"score":400,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.5}',0,1.79887980152257633209e+09);
INSERT INTO "records" VALUES(1,1,2,'{"belt":1,"trace":[303,306,310,313,317,320,324,327,330,334,337,341,344,348,351,354,358,361,365,368,372,375,378,382,385,389,392,396,399,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403,403],"hits":[[207,15],[207,16]],"integrity":6273,"score":800,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.3283}',0,1.79887980152257633209e+09);
INSERT INTO "records" VALUES(1,1,3,'{"belt":2,"trace":[395,387,380,372,365,357,350,342,334,327,319,312,304,297,289,281,274,266,259,251,244,236,228,221,213,206,198,191,183,176,176,176,176,176,176,176,176,176,176,176,176,176,176,176,176,176,176,176,176,176,176,176,176,176,176,167,158,149,140,131,122,113,105,105,105,105,105,105,105,105,105,105,105,105,105,105,105,105,105,105],"hits":[],"integrity":6513,"score":1200,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.7067}',0,1.79887980152257633209e+09);
INSERT INTO "records" VALUES(1,1,4,'{"belt":3,"trace":[103,101,99,97,95,93,91,89,87,85,83,81,79,77,75,73,71,69,67,65,63,61,59,57,55,53,51,49,47,46,46,46,46,46,46,46,46,46,46,46,46,46,46,46,46,46,46,46,46,46,46,46,46,46,46,48,50,53,55,57,60,62,65,65,65,65,65,65,65,65,65,65,65,65,65,65,65,65,65,65],"hits":[],"integrity":6753,"score":1600,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.9233}',0,1.79887980152257633209e+09);
INSERT INTO "records" VALUES(1,1,5,'{"belt":4,"trace":[66,67,68,69,70,71,72,73,74,75,76,77,78,79,80,81,82,83,84,85,86,87,88,89,90,91,92,93,94,95,95,95,95,95,95,95,95,95,95,95,95,95,95,95,95,95,95,95,95,95,95,95,95,95,95,93,91,89,87,85,83,81,80,80,80,80,80,80,80,80,80,80,80,80,80,80,80,80,80,80],"hits":[],"integrity":6993,"score":2000,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.8417}',0,1.79887980152257633209e+09);
INSERT INTO "records" VALUES(1,1,6,'{"belt":5,"trace":[79,78,77,76,75,74,73,72,71,70,69,68,67,66,65,64,63,62,61,60,59,58,57,56,55,54,53,52,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51],"hits":[],"integrity":7233,"score":2400,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.915}',0,1.79887980152257633209e+09);
INSERT INTO "records" VALUES(1,1,7,'{"belt":6,"trace":[52,53,55,56,58,59,61,62,63,65,66,68,69,71,72,73,75,76,78,79,81,82,83,85,86,88,89,91,92,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94,94],"hits":[],"integrity":7473,"score":2800,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.8433}',0,1.79887980152257633209e+09);
INSERT INTO "records" VALUES(1,1,8,'{"belt":7,"trace":[96,99,102,104,107,110,112,115,118,120,123,126,128,131,134,136,139,142,144,147,150,152,155,158,160,163,166,168,171,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174,174],"hits":[[207,6],[207,7]],"integrity":5713,"score":3200,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.71}',0,1.79887980152257633209e+09);
INSERT INTO "records" VALUES(1,1,9,'{"belt":8,"trace":[175,177,179,181,183,185,187,189,191,193,195,197,199,201,203,204,206,208,210,212,214,216,218,220,222,224,226,228,230,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232,232],"hits":[[207,8],[207,9],[207,10]],"integrity":2953,"score":3600,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.6133}',0,1.79887980152257633209e+09);
INSERT INTO "records" VALUES(1,1,10,'{"belt":9,"trace":[234,236,239,241,244,246,249,251,254,256,259,261,264,266,269,271,273,276,278,281,283,286,288,291,293,296,298,301,303,306,306,306,306,306,306,306,306,306,306,306,306,306,306,306,306,306,306,306,306,306,306,306,306,306,306,316,327,337,348,358,369,379,390,390,390,390,390,390,390,390,390,390,390,390,390,390,390,390,390,390],"hits":[],"integrity":3193,"score":4000,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.49}',0,1.79887980152257633209e+09);
INSERT INTO "records" VALUES(1,1,11,'{"belt":10,"trace":[396,402,409,415,422,428,435,441,447,454,460,467,473,480,486,492,499,505,512,518,525,531,537,544,550,557,563,570,576,583,583,583,583,583,583,583,583,583,583,583,583,583,583,583,583,583,583,583,583,583,583,583,583,583,583,576,569,563,556,549,543,536,530,530,530,530,530,530,530,530,530,530,530,530,530,530,530,530,530,530],"hits":[],"integrity":3433,"score":4400,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.0283}',0,1.79887980152257633209e+09);
INSERT INTO "records" VALUES(1,2,0,'{"attempts":1}',0,1.7988798015375425816e+09);
INSERT INTO "records" VALUES(1,2,1,'{"belt":0,"trace":[300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,290,281,271,262,253,243,234,225,225,225,225,225,225,225,225,225,225,225,225,225,225,225,225,225,225],"hits":[],"integrity":10000,"score":400,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false}',0,1.7988798015375425816e+09);
INSERT INTO "records" VALUES(1,2,2,'{"belt":1,"trace":[227,230,232,235,237,240,242,245,247,250,252,255,257,260,262,265,267,270,272,275,277,280,282,285,287,290,292,295,297,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,290,281,271,262,253,243,234,225,225,225,225,225,225,225,225,225,225,225,225,225,225,225,225,225,225],"hits":[],"integrity":10000,"score":800,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false}',0,1.7988798015375425816e+09);
INSERT INTO "records" VALUES(1,3,1,'{"page":0,"wording":"w4bd41e4caa","ms":9951,"prompted":false,"honeypot":false,"answers":{"task_anxiety":{"value":28,"ms":4477,"changes":0},"task_motivation":{"value":100,"ms":9051,"changes":0}}}',0,1.79887980155358815194e+09);
INSERT INTO "records" VALUES(1,4,0,'{"attempts":1}',0,1.79887980162880921361e+09);
INSERT INTO "records" VALUES(1,4,1,'{"colour":"orange","hazard_mean":8,"decisions":[{"trial":1,"rung":0,"pot":1,"gain":1,"risk":0.0,"go":1,"failed":0,"points":0,"total":0,"rt":376.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0},{"trial":1,"rung":1,"pot":2,"gain":1,"risk":0.0,"go":1,"failed":0,"points":0,"total":0,"rt":397.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0},{"trial":1,"rung":2,"pot":3,"gain":1,"risk":0.0,"go":1,"failed":0,"points":0,"total":0,"rt":614.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0},{"trial":1,"rung":3,"pot":4,"gain":1,"risk":0.0,"go":0,"failed":0,"points":4,"total":4,"rt":783.0,"hidden":0,"next_gain":1,"next_risk":6.106226635438361e-16,"ahead":0}],"ending":{"max_pumps":19,"burst_point":10}}',0,1.79887980162880921361e+09);
INSERT INTO "records" VALUES(1,4,2,'{"colour":"blue","hazard_mean":16,"decisions":[{"trial":2,"rung":0,"pot":1,"gain":1,"risk":0.0,"go":1,"failed":0,"points":0,"total":4,"rt":326.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0},{"trial":2,"rung":1,"pot":2,"gain":1,"risk":0.0,"go":1,"failed":0,"points":0,"total":4,"rt":503.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0},{"trial":2,"rung":2,"pot":3,"gain":1,"risk":0.0,"go":1,"failed":0,"points":0,"total":4,"rt":282.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0},{"trial":2,"rung":3,"pot":4,"gain":1,"risk":0.0,"go":1,"failed":0,"points":0,"total":4,"rt":487.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0},{"trial":2,"rung":4,"pot":5,"gain":1,"risk":0.0,"go":0,"failed":0,"points":5,"total":9,"rt":454.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0}],"ending":{"max_pumps":19,"burst_point":18}}',0,1.79887980162880921361e+09);
INSERT INTO "records" VALUES(1,5,0,'{"attempts":1}',0,1.79887980164133524894e+09);
INSERT INTO "records" VALUES(1,5,1,'{"trial":1,"rt":1025.0,"hidden":0,"option":"free"}',0,1.79887980164133524894e+09);
INSERT INTO "records" VALUES(1,5,2,'{"trial":1,"rt":873.0,"hidden":0,"block":1,"symbols":{"a":"diamond","b":"cup","fixed":"hexagon"},"sides":{"free":"right","a":"right","b":"left","fixed":"right"},"arm":"b","outcomes":{"a":-1,"b":0},"means":{"a":0.0,"b":0.0,"fixed":0.0},"total":300}',0,1.79887980164133524894e+09);
INSERT INTO "records" VALUES(1,5,3,'{"trial":2,"rt":630.0,"hidden":0,"option":"fixed"}',0,1.79887980164133524894e+09);
INSERT INTO "records" VALUES(1,5,4,'{"trial":2,"rt":801.0,"hidden":0,"block":1,"symbols":{"a":"diamond","b":"cup","fixed":"hexagon"},"sides":{"free":"left","a":"left","b":"right","fixed":"left"},"arm":"fixed","outcomes":{"fixed":2},"means":{"a":0.0,"b":0.0,"fixed":0.0},"total":302}',0,1.79887980164133524894e+09);
INSERT INTO "records" VALUES(1,5,5,'{"trial":3,"rt":510.0,"hidden":0,"option":"fixed"}',0,1.79887980164133524894e+09);
INSERT INTO "records" VALUES(1,5,6,'{"trial":3,"rt":522.0,"hidden":0,"block":1,"symbols":{"a":"diamond","b":"cup","fixed":"hexagon"},"sides":{"free":"left","a":"right","b":"left","fixed":"right"},"arm":"fixed","outcomes":{"fixed":-4},"means":{"a":0.0,"b":0.0,"fixed":0.0},"total":298}',0,1.79887980164133524894e+09);
INSERT INTO "records" VALUES(1,6,1,'{"page":0,"wording":"stand-in","ms":13836,"prompted":false,"honeypot":false,"answers":{"standin_tastes_2":{"value":4,"ms":2460,"changes":0},"standin_tastes_7":{"value":3,"ms":5754,"changes":0},"standin_tastes_17":{"value":2,"ms":9533,"changes":0},"standin_tastes_18":{"value":3,"ms":12936,"changes":0}}}',0,1.79887980165346574781e+09);
INSERT INTO "records" VALUES(1,7,0,'{"attempts":1}',0,1.79887980170617747311e+09);
INSERT INTO "records" VALUES(1,7,1,'{"trial":1,"rung":0,"pot":0,"gain":1,"risk":0.1,"go":1,"failed":0,"points":0,"total":0,"rt":392.0,"hidden":0}',0,1.79887980170617747311e+09);
INSERT INTO "records" VALUES(1,7,2,'{"trial":1,"rung":1,"pot":1,"gain":1,"risk":0.1,"go":1,"failed":0,"points":0,"total":0,"rt":506.0,"hidden":0}',0,1.79887980170617747311e+09);
INSERT INTO "records" VALUES(1,7,3,'{"trial":1,"rung":2,"pot":2,"gain":1,"risk":0.1,"go":1,"failed":0,"points":0,"total":0,"rt":250.0,"hidden":0}',0,1.79887980170617747311e+09);
INSERT INTO "records" VALUES(1,7,4,'{"trial":1,"rung":3,"pot":3,"gain":1,"risk":0.1,"go":1,"failed":0,"points":0,"total":0,"rt":390.0,"hidden":0}',0,1.79887980170617747311e+09);
INSERT INTO "records" VALUES(1,7,5,'{"trial":1,"rung":4,"pot":4,"gain":1,"risk":0.1,"go":1,"failed":0,"points":0,"total":0,"rt":460.0,"hidden":0}',0,1.79887980170617747311e+09);
INSERT INTO "records" VALUES(1,7,6,'{"trial":1,"rung":5,"pot":5,"gain":1,"risk":0.1,"go":1,"failed":0,"points":6,"total":6,"rt":481.0,"hidden":0}',0,1.79887980170617747311e+09);
INSERT INTO "records" VALUES(1,7,7,'{"trial":2,"rung":0,"pot":0,"gain":1,"risk":0.15,"go":1,"failed":0,"points":0,"total":6,"rt":467.0,"hidden":0}',0,1.79887980170617747311e+09);
INSERT INTO "records" VALUES(1,7,8,'{"trial":2,"rung":1,"pot":1,"gain":1,"risk":0.15,"go":1,"failed":0,"points":0,"total":6,"rt":415.0,"hidden":0}',0,1.79887980170617747311e+09);
INSERT INTO "records" VALUES(1,7,9,'{"trial":2,"rung":2,"pot":2,"gain":1,"risk":0.15,"go":1,"failed":0,"points":0,"total":6,"rt":558.0,"hidden":0}',0,1.79887980170617747311e+09);
INSERT INTO "records" VALUES(1,7,10,'{"trial":2,"rung":3,"pot":3,"gain":1,"risk":0.15,"go":1,"failed":0,"points":0,"total":6,"rt":466.0,"hidden":0}',0,1.79887980170617747311e+09);
INSERT INTO "records" VALUES(1,7,11,'{"trial":2,"rung":4,"pot":4,"gain":1,"risk":0.15,"go":1,"failed":0,"points":0,"total":6,"rt":488.0,"hidden":0}',0,1.79887980170617747311e+09);
INSERT INTO "records" VALUES(1,7,12,'{"trial":2,"rung":5,"pot":5,"gain":1,"risk":0.15,"go":1,"failed":0,"points":6,"total":12,"rt":452.0,"hidden":0}',0,1.79887980170617747311e+09);
INSERT INTO "records" VALUES(1,7,13,'{"trial":3,"rung":0,"pot":0,"gain":1,"risk":0.15,"go":1,"failed":1,"points":0,"total":12,"rt":367.0,"hidden":0}',0,1.79887980170617747311e+09);
INSERT INTO "records" VALUES(1,7,14,'{"trial":4,"rung":0,"pot":0,"gain":1,"risk":0.1,"go":1,"failed":0,"points":0,"total":12,"rt":331.0,"hidden":0}',0,1.79887980170617747311e+09);
INSERT INTO "records" VALUES(1,7,15,'{"trial":4,"rung":1,"pot":1,"gain":1,"risk":0.1,"go":0,"failed":0,"points":1,"total":13,"rt":239.0,"hidden":0}',0,1.79887980170617747311e+09);
INSERT INTO "records" VALUES(2,0,1,'{"page":0,"wording":"wb928560a41","ms":6072,"prompted":false,"honeypot":false,"answers":{"age":{"value":33,"ms":1515,"changes":0},"sex":{"value":2,"ms":5172,"changes":0}}}',0,1.79887980174814152718e+09);
INSERT INTO "records" VALUES(2,1,0,'{"attempts":1}',0,1.79887980175348472598e+09);
INSERT INTO "records" VALUES(2,1,1,'{"belt":0,"trace":[306,312,318,324,330,336,342,348,354,360,366,372,378,384,390,396,402,408,414,420,426,432,438,444,450,456,462,468,474,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480],"hits":[[207,18],[207,19]],"integrity":8033,"score":400,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.2}',0,1.79887980175348472598e+09);
INSERT INTO "records" VALUES(2,1,2,'{"belt":1,"trace":[468,456,444,432,420,408,396,384,372,360,348,336,324,312,300,288,276,264,252,240,228,216,204,192,180,168,156,144,132,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120],"hits":[],"integrity":8273,"score":800,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.8}',0,1.79887980175348472598e+09);
INSERT INTO "records" VALUES(2,1,3,'{"belt":2,"trace":[132,144,156,168,180,192,204,216,228,240,252,264,276,288,300,312,324,336,348,360,372,384,396,408,420,432,444,456,468,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480,480],"hits":[[207,18],[207,19]],"integrity":6513,"score":1200,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.2}',0,1.79887980175348472598e+09);
INSERT INTO "records" VALUES(2,1,4,'{"belt":3,"trace":[468,456,444,432,420,408,396,384,372,360,348,336,324,312,300,288,276,264,252,240,228,216,204,192,180,168,156,144,132,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120,120],"hits":[],"integrity":6753,"score":1600,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.8}',0,1.79887980175348472598e+09);
CREATE TABLE runs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	pseudonym TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	status TEXT NOT NULL, 
	ticket TEXT NOT NULL, 
	resume_code TEXT NOT NULL, 
	receipt_code TEXT NOT NULL, 
	protocol_id TEXT NOT NULL, 
	condition TEXT NOT NULL, 
	step_order TEXT NOT NULL, 
	seed BIGINT NOT NULL, 
	step_index INTEGER NOT NULL, 
	next_seq INTEGER NOT NULL, 
	state TEXT NOT NULL, 
	writer TEXT NOT NULL, 
	flags TEXT NOT NULL, 
	bonus DOUBLE NOT NULL, 
	exclusion_reason TEXT, 
	pay_held BOOLEAN NOT NULL, 
	consented_at DOUBLE NOT NULL, 
	last_seen_at DOUBLE NOT NULL, 
	finished_at DOUBLE, 
	CONSTRAINT fk_runs_protocol_id FOREIGN KEY(protocol_id) REFERENCES protocols (id), 
	CONSTRAINT uq_runs_pseudonym UNIQUE (pseudonym), 
	CONSTRAINT uq_runs_receipt_code UNIQUE (receipt_code), 
	CONSTRAINT uq_runs_resume_code UNIQUE (resume_code), 
	CONSTRAINT uq_runs_ticket UNIQUE (ticket)
);
INSERT INTO "runs" VALUES(1,'p26533tq6p','pilot','complete','3f66c475783516e9fc19f318bb9c7461','2MKV-M47K-32A5','3U8K-CV8N-2ZSR','b4fa8c65597cf0a7','','demographics asteroids asteroids-control ratings bart free-choice aes predator',5730664392665175,8,16,'{"trial":5,"total":13,"hidden":false,"last":{"trial":4,"steps":1,"failed":false,"pot":1},"rung":0}','c23c54e05b2b65ca','',0.065,NULL,0,1.79887980049020767213e+09,1.79887980170617747311e+09,1.79887980170617747311e+09);
INSERT INTO "runs" VALUES(2,'p77fmrr3m5','pilot','in_progress','8794f8699651ec4bd5735989083f41ab','W9YC-W6BE-G6QS','8WGA-WBZC-Q7EY','b4fa8c65597cf0a7','','demographics asteroids asteroids-control ratings bart free-choice aes predator',7769940754353757,1,5,'{"belt":4,"y":120,"integrity":6753,"score":1600,"best":1600,"slow":0,"left":false,"skipped":false,"moments":[3,1.8,1.3200000000000003]}','07bce0cef913d11d','',0.0,NULL,0,1.79887980172648572919e+09,1.79887980175348472598e+09,NULL);
CREATE TABLE sign_ins (
	token_hash TEXT NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	CONSTRAINT pk_sign_ins PRIMARY KEY (token_hash)
);
CREATE TABLE study (
	id INTEGER NOT NULL, 
	secret TEXT NOT NULL, 
	status TEXT NOT NULL, 
	protocol_id TEXT, 
	CONSTRAINT pk_study PRIMARY KEY (id), 
	CONSTRAINT fk_study_protocol_id FOREIGN KEY(protocol_id) REFERENCES protocols (id)
);
INSERT INTO "study" VALUES(1,'for tests only','pilot','b4fa8c65597cf0a7');
CREATE INDEX ix_payments_batch_id ON payments (batch_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('runs',2);
COMMIT;
